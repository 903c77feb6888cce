#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/log_reports.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

Json with_signer(Json fields, const fsig::LogReport& report, const Trust& trusted) {
    const fsig::NamedKey* const key =
        report.last_good ? trusted.keys.find(report.last_good->fingerprint) : nullptr;
    if (!trusted.keys.keys().front().name.empty())
        fields["signer"] = key != nullptr ? Json(key->name) : Json();
    add_version_of(trusted.keys, fields);
    return fields;
}

struct LogVerify final : Command {
    static constexpr Help help{"verify",
                               "Check a log, its seals or an excerpt, and say what they cover",
                               R"(  fsig log verify -p audit.pub audit.log* --max-age 10m
  fsig log verify -p audit.pub audit.log* --checkpoint seen --write-checkpoint seen
  fsig log verify -p audit.pub --seals-only *.seals --checkpoint seen --write-checkpoint seen
  fsig log verify -p audit.pub --excerpt incident.excerpt

A log whose end was cut off looks like a quiet one, so give --max-age, --checkpoint or
--allow-truncated. A log checkpoint is a small file that records one seal which you have verified.)"};

    Texts files = flags.arguments("LOG", "The log's files, in any order; X.gz is uncompressed");
    TrustFlags trust{flags};
    OptionalText max_age =
        flags.value("--max-age", "DURATION", "Fail if the last seal is older than this");
    Texts checkpoints = flags.values(
        "--checkpoint", "FILE", "A log checkpoint whose seal must be in the log; may be repeated");
    OptionalText start = flags.value(
        "--start", "FILE", "Start after this log checkpoint, when the older files are left out");
    Toggle allow_truncated =
        flags.toggle("--allow-truncated", "Accept that the log's end may have been cut off");
    OptionalText write_checkpoint =
        flags.value("--write-checkpoint", "FILE",
                    "If the log is good, write a log checkpoint for its last seal");
    Toggle force = flags.toggle(
        "--force", "Let --write-checkpoint replace a file not given with --checkpoint");
    Toggle seals_only = flags.toggle(
        "--seals-only", "Check files of seals without their records, as a witness does");
    OptionalText excerpt = flags.value(
        "--excerpt", "FILE",
        "Check a file from `fsig log extract`, and print its records if it is good",
        {.excludes = {"LOG", "--max-age", "--checkpoint", "--start", "--allow-truncated",
                      "--write-checkpoint", "--force", "--seals-only"}});
    Toggle json = flags.json();

    [[nodiscard]] Exit run() const override {
        if (!excerpt && files.empty()) wrong_usage("LOG is required, or else --excerpt");
        const Trust trusted = trust.load(count_piped(checkpoints) +
                                         count_piped({start.value_or(""), excerpt.value_or("")}));
        return excerpt ? verify_excerpt(trusted) : verify_files(trusted);
    }

private:
    [[nodiscard]] Exit verify_excerpt(const Trust& trusted) const {
        // Ctrl-C may end the process at once, since the only file that is written has no name.
        const fsig::LogExcerpt checked = showing_progress([&] {
            return fsig::LogExcerpt::verify(input_path(excerpt.value()), trusted.keys,
                                            trusted.options);
        });
        const fsig::LogReport& report = checked.report();
        const std::string name = excerpt == standard_stream ? "standard input" : excerpt.value();
        if (json) {
            Json fields = json_of_coverage(report);
            fields["complete"] = json_of(report.complete);
            print_json_with_records(with_signer(fields, report, trusted), checked);
        } else {
            say("{}: {}", name, report.headline());
            print_coverage(report, trusted.keys);
            if (checked.good()) {
                say("  {}", report.complete ? "complete: it has every seal and record " +
                                                  text_of(*report.complete)
                                            : "complete for no span of time: the writer's clock "
                                              "jumped, or it was killed");
                say("  this excerpt says nothing of the log's other lines, and its times are the "
                    "writer's claims; a clock that was set back can give other seals the same "
                    "times");
            }
            print_records(checked);
        }
        if (!checked.good()) complain("{}: {}", name, report.explanation());
        return exit_for(report.status);
    }

    /// A log checkpoint that has been verified can be replaced by a later one with no loss. But one
    /// that is the start is still needed, to verify the records after it again. A witness has no
    /// records.
    [[nodiscard]] fsig::Overwrite may_replace_checkpoint() const {
        if (force) return fsig::Overwrite::yes;
        return overwrite_if(write_checkpoint == start
                                ? seals_only
                                : std::ranges::count(checkpoints, write_checkpoint) != 0);
    }

    [[nodiscard]] Exit verify_files(const Trust& trusted) const {
        fsig::LogVerifyOptions options{.allow_truncated = allow_truncated,
                                       .trust = trusted.options};
        if (max_age) options.max_age = parse_duration("--max-age", *max_age);
        for (const std::string& file : checkpoints)
            options.checkpoints.push_back(fsig::read_log_checkpoint(input_path(file)));
        if (start) options.start = fsig::read_log_checkpoint(input_path(*start));
        if (write_checkpoint == standard_stream) wrong_usage("--write-checkpoint needs a file");
        if (write_checkpoint)
            fsig::check_output(*write_checkpoint, may_replace_checkpoint(),
                               fsig::FileKind::log_checkpoint);

        const std::vector<std::filesystem::path> paths(files.begin(), files.end());
        const fsig::LogReport report = with_progress([&] {
            return (seals_only ? fsig::verify_seals : fsig::verify_log)(paths, trusted.keys,
                                                                        options);
        });
        print(report, trusted);
        if (write_checkpoint && report.status >= fsig::LogStatus::lines_lost)
            fsig::write_file(*write_checkpoint, fsig::to_text(*report.last_good),
                             may_replace_checkpoint());
        return exit_for(report.status);
    }

    void print(const fsig::LogReport& report, const Trust& trusted) const {
        const bool is_about_a_file = report.damage && report.status != fsig::LogStatus::tampered;
        const std::string log = is_about_a_file ? report.damage->file : report.files.back();
        if (json) {
            Json fields = json_of(report);
            fields["bytes_checked"] = !seals_only;
            if (seals_only) fields["unsealed_bytes"] = nullptr;
            print_json(with_signer(fields, report, trusted));
        } else {
            say("{}: {}{}", log, report.headline(),
                seals_only ? " (seals only: no bytes were checked)" : "");
            print_coverage(report, trusted.keys);
            print_details(report);
        }
        for (const std::string& warning : report.warnings)
            complain("warning: {}: {}", log, warning);
        if (report.problem.empty()) return;
        complain("{}{}", report.explanation(),
                 report.status == fsig::LogStatus::beginning_missing
                     ? "; --start names a log checkpoint to start from"
                     : "");
    }
};

}  // namespace

const CommandEntry log_verify_command = entry_for<LogVerify>();

}  // namespace cli
