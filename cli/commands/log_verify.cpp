#include "cli/commands/all.hpp"
#include "cli/shared/excerpt_records.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/log_reports.hpp"
#include "cli/shared/trust_flags.hpp"

namespace cli {
namespace {

struct LogVerify final : Command {
    TrustFlags trust;
    std::vector<std::string> files;
    std::optional<std::string> max_age;
    std::vector<std::string> checkpoints;
    std::optional<std::string> start;
    std::optional<std::string> write_checkpoint;
    std::optional<std::string> excerpt;
    bool seals_only = false;
    bool allow_truncated = false;
    bool force = false;
    bool json = false;

    [[nodiscard]] Help help() const override {
        return {"verify", "Check a log, its seals or an excerpt, and say what they cover",
                R"(  fsig log verify -p audit.pub audit.log* --max-age 10m
  fsig log verify -p audit.pub audit.log* --checkpoint seen --write-checkpoint seen
  fsig log verify -p audit.pub --seals-only *.seals --checkpoint seen --write-checkpoint seen
  fsig log verify -p audit.pub --excerpt incident.excerpt

A log whose end was cut off looks like a quiet one, so give --max-age, --checkpoint or
--allow-truncated. A log checkpoint is a small file that records one seal which you have verified.)"};
    }

    void add_flags(FlagSet& flags) override {
        const DeclaredFlag logs =
            flags.arguments("LOG", files, "The log's files, in any order; X.gz is uncompressed");
        trust.add_to(flags);
        const std::initializer_list<DeclaredFlag> for_whole_logs{
            logs,
            flags.value("--max-age", "DURATION", max_age,
                        "Fail if the last seal is older than this"),
            flags.values("--checkpoint", "FILE", checkpoints,
                         "A log checkpoint whose seal must be in the log; may be repeated"),
            flags.value("--start", "FILE", start,
                        "Start after this log checkpoint, when the older files are left out"),
            flags.toggle("--allow-truncated", allow_truncated,
                         "Accept that the log's end may have been cut off"),
            flags.value("--write-checkpoint", "FILE", write_checkpoint,
                        "If the log is good, write a log checkpoint for its last seal"),
            flags.toggle("--force", force,
                         "Let --write-checkpoint replace a file not given with --checkpoint"),
            flags.toggle("--seals-only", seals_only,
                         "Check files of seals without their records, as a witness does")};
        flags
            .value("--excerpt", "FILE", excerpt,
                   "Check a file from `fsig log extract`, and print its records if it is good")
            .excludes(for_whole_logs);
        flags.toggle("--json", json, "Print the result as JSON");
    }

    [[nodiscard]] Exit run() const override;

private:
    [[nodiscard]] Exit verify_excerpt(const Trust& trusted) const;
    [[nodiscard]] Exit verify_files(const Trust& trusted) const;
    [[nodiscard]] fsig::Overwrite may_replace_checkpoint() const;
    void print(const fsig::LogReport& report, const Trust& trusted) const;
};

std::optional<std::string> signer_of(const fsig::LogReport& report, const Trust& trusted) {
    const std::string& name = trusted.keys.keys().front().name;
    return report.last_good && !name.empty() ? std::optional(name) : std::nullopt;
}

Json with_signer(Json fields, const fsig::LogReport& report, const Trust& trusted) {
    const auto signer = signer_of(report, trusted);
    if (!trusted.keys.keys().front().name.empty())
        fields["signer"] = signer ? Json(*signer) : Json();
    return fields;
}

Exit LogVerify::run() const {
    if (!excerpt && files.empty()) wrong_usage("LOG is required, or else --excerpt");
    if (trust.piped_inputs() + std::ranges::count(checkpoints, standard_stream) +
            (start == standard_stream ? 1 : 0) + (excerpt == standard_stream ? 1 : 0) >
        1)
        wrong_usage("only one input can come from standard input");
    const Trust trusted = trust.load();
    return excerpt ? verify_excerpt(trusted) : verify_files(trusted);
}

Exit LogVerify::verify_excerpt(const Trust& trusted) const {
    // Ctrl-C may end the process at once, since the only file that is written has no name.
    const fsig::LogExcerpt checked = showing_progress([&] {
        return fsig::LogExcerpt::verify(input_path(excerpt.value()), trusted.keys, trusted.options);
    });
    const fsig::LogReport& report = checked.report();
    const std::string name = excerpt == standard_stream ? "standard input" : excerpt.value();
    if (json) {
        print_json_with_records(with_signer(json_of_coverage(report), report, trusted), checked);
    } else {
        say("{}: {}", name, report.headline());
        print_coverage(report, signer_of(report, trusted));
        if (checked.good())
            say("  this excerpt says nothing of the log's other lines, and its times are the "
                "writer's claims");
        print_records(checked);
    }
    if (!checked.good()) complain("{}: {}", name, report.explanation());
    return exit_for(report.status);
}

/// A log checkpoint that has been verified can be replaced by a later one with no loss. But one
/// that is the start is still needed, to verify the records after it again. A witness has no
/// records.
fsig::Overwrite LogVerify::may_replace_checkpoint() const {
    if (force) return fsig::Overwrite::yes;
    return overwrite_if(write_checkpoint == start
                            ? seals_only
                            : std::ranges::count(checkpoints, write_checkpoint) != 0);
}

Exit LogVerify::verify_files(const Trust& trusted) const {
    fsig::LogVerifyOptions options{.allow_truncated = allow_truncated, .trust = trusted.options};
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
        return (seals_only ? fsig::verify_seals : fsig::verify_log)(paths, trusted.keys, options);
    });
    print(report, trusted);
    if (write_checkpoint && report.problem.empty())
        fsig::write_file(*write_checkpoint, fsig::to_text(*report.last_good),
                         may_replace_checkpoint());
    return exit_for(report.status);
}

void LogVerify::print(const fsig::LogReport& report, const Trust& trusted) const {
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
        print_coverage(report, signer_of(report, trusted));
        print_details(report);
    }
    for (const std::string& warning : report.warnings) complain("warning: {}: {}", log, warning);
    if (report.problem.empty()) return;
    complain("{}{}", report.explanation(),
             report.status == fsig::LogStatus::beginning_missing
                 ? "; the flag for a start is --start"
                 : "");
}

}  // namespace

std::unique_ptr<Command> make_log_verify() {
    return std::make_unique<LogVerify>();
}

}  // namespace cli
