#include <set>

#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/trust_flags.hpp"
#include "cli/terminal/json.hpp"

namespace cli {
namespace {

struct LogVerify final : Command {
    TrustFlags trust;
    std::vector<std::string> files;
    std::optional<std::string> max_age;
    std::vector<std::string> checkpoints;
    std::optional<std::string> start;
    std::optional<std::string> write_checkpoint;
    bool allow_truncated = false;
    bool force = false;
    bool json = false;

    [[nodiscard]] Help help() const override {
        return {"verify", "Check a log, and say what its seals cover",
                R"(  fsig log verify -p audit.pub audit.log.0* audit.log --max-age 10m
  fsig log verify -p audit.pub audit.log --checkpoint seen --write-checkpoint seen

A log whose end was cut off looks like a quiet one, so give --max-age, --checkpoint or
--allow-truncated. A log checkpoint is a small file that records one seal which you have verified.)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.arguments("LOG", files, "The log's files, oldest first").required();
        trust.add_to(flags);
        flags.value("--max-age", "DURATION", max_age, "Fail if the last seal is older than this");
        flags.values("--checkpoint", "FILE", checkpoints,
                     "A log checkpoint whose seal must be in the log; may be repeated");
        flags.value("--start", "FILE", start,
                    "Start after this log checkpoint, when the older files are left out");
        flags.toggle("--allow-truncated", allow_truncated,
                     "Accept that the log's end may have been cut off");
        flags.value("--write-checkpoint", "FILE", write_checkpoint,
                    "If the log is good, write a log checkpoint for its last seal");
        flags.toggle("--force", force,
                     "Let --write-checkpoint replace a file not given with --checkpoint");
        flags.toggle("--json", json, "Print the result as JSON");
    }

    [[nodiscard]] Exit run() const override;
};

using fsig::LogReport;
using fsig::LogStatus;

struct LogOutcome {
    const char* name;  // in JSON
    const char* words;
    Exit exit;
};

LogOutcome outcome_of(LogStatus status) {
    switch (status) {
    case LogStatus::after_cutoff:
        return {"after-cutoff", "NOT TRUSTED", Exit::untrusted};
    case LogStatus::cut_short:
        return {"cut-short", "CUT SHORT", Exit::untrusted};
    case LogStatus::from_future:
        return {"from-future", "NOT TRUSTED", Exit::untrusted};
    case LogStatus::stale:
        return {"stale", "STALE", Exit::untrusted};
    case LogStatus::unsealed_tail:
        return {"unsealed-tail", "good as far as it is sealed", Exit::unsealed_tail};
    case LogStatus::recovered:
        return {"recovered", "good, and recovered after a crash", Exit::done};
    case LogStatus::intact:
        return {"intact", "intact", Exit::done};
    case LogStatus::tampered:
        break;
    }
    return {"tampered", "TAMPERED", Exit::not_verified};
}

Json json_of(const LogReport::Lines& lines) {
    return {{"file", lines.file.string()},
            {"first_line", lines.first},
            {"last_line", lines.last ? Json(*lines.last) : Json()}};
}

Json json_of(const std::optional<LogReport::Span>& span) {
    if (!span) return {};
    return {{"records", span->records},
            {"bytes", span->bytes},
            {"first_period", span->first.value},
            {"last_period", span->last.value},
            {"first_time", fsig::to_text(span->first_time)},
            {"last_time", fsig::to_text(span->last_time)}};
}

Json json_of(const LogReport& report) {
    Json recoveries = Json::array();
    for (const auto& [period, lines] : report.recoveries)
        recoveries.emplace_back(json_of(lines))["period"] = period.value;
    Json steps = Json::array();
    for (const auto& [period, from, to] : report.clock_steps)
        steps.push_back(
            {{"period", period.value}, {"from", fsig::to_text(from)}, {"to", fsig::to_text(to)}});
    const auto& good = report.last_good;
    return {
        {"status", outcome_of(report.status).name},
        {"fingerprint", good ? Json(fsig::to_hex(good->fingerprint)) : Json()},
        {"problem", report.problem.empty() ? Json() : Json(report.problem)},
        {"damage", report.damage ? json_of(*report.damage) : Json()},
        {"covered", json_of(report.covered)},
        {"last_good_seal",
         good ? Json{{"period", good->period.value}, {"hash", fsig::to_hex(good->seal)}} : Json()},
        {"past_cutoff", json_of(report.past_cutoff)},
        {"unsealed_bytes", report.unsealed_bytes},
        {"continues", report.continues},
        {"recovery_count", report.recovery_count},
        {"recoveries", recoveries},
        {"clock_step_count", report.clock_step_count},
        {"clock_steps", steps}};
}

std::string text_of(const LogReport::Lines& lines) {
    const std::string file = lines.file;
    if (!lines.last) return fmt::format("{}, from line {}", file, lines.first);
    return lines.last == lines.first
               ? fmt::format("{}, line {}", file, lines.first)
               : fmt::format("{}, lines {} to {}", file, lines.first, *lines.last);
}

std::string text_of(const LogReport::Span& span) {
    return fmt::format("{} records, {} bytes; periods {} to {}; sealed {} to {}", span.records,
                       span.bytes, span.first.value, span.last.value,
                       fsig::to_text(span.first_time), fsig::to_text(span.last_time));
}

void print_text(const std::string& log, const LogReport& report,
                const std::optional<std::string>& signer) {
    say("{}: {}", log, outcome_of(report.status).words);
    say("  covered: {}", report.covered ? text_of(*report.covered) : "nothing");
    if (signer) say("  signer: {}", *signer);
    if (report.last_good) say("  key: {}", fsig::to_hex(report.last_good->fingerprint));
    if (report.damage && report.last_good)
        say("  last good seal: period {}", report.last_good->period.value);
    if (report.past_cutoff) say("  after the cutoff: {}", text_of(*report.past_cutoff));
    if (report.unsealed_bytes != 0) say("  unsealed tail: {} bytes", report.unsealed_bytes);
    if (report.continues)
        say("  the log was rotated, and goes on in a file that was not given or has no seal");
    for (const auto& [period, lines] : report.recoveries)
        say("  recovered: {}, unsealed until period {}", text_of(lines), period.value);
    for (const auto& [period, from, to] : report.clock_steps)
        say("  the clock stepped before period {}: {}, then {}", period.value, fsig::to_text(from),
            fsig::to_text(to));
    if (const auto more = report.recovery_count + report.clock_step_count -
                          report.recoveries.size() - report.clock_steps.size())
        say("  and {} more recoveries or clock steps", more);
}

/// Drops each FILE.seals whose FILE is also given, so that the pattern LOG.* can name the rotated
/// files.
std::vector<std::filesystem::path> logs_among(const std::vector<std::string>& files) {
    std::set<std::string> seals;
    for (const std::string& file : files) seals.insert(file + ".seals");
    std::vector<std::filesystem::path> logs;
    for (const std::string& file : files) {
        if (seals.contains(file)) continue;
        if (std::error_code ignored;
            file.ends_with(".seals") && !std::filesystem::exists(file + ".seals", ignored))
            wrong_usage("{}: give the log, not only its seals", file);
        logs.emplace_back(file);
    }
    return logs;
}

Exit LogVerify::run() const {
    if (!max_age && checkpoints.empty() && !allow_truncated)
        wrong_usage(
            "a log that was cut looks like a quiet one; give --max-age, --checkpoint or "
            "--allow-truncated");
    if (trust.piped_inputs() + std::ranges::count(checkpoints, standard_stream) +
            (start == standard_stream ? 1 : 0) >
        1)
        wrong_usage("only one input can come from standard input");
    const auto logs = logs_among(files);
    if (trust.keyring && !trust.signer)
        wrong_usage(
            "with --keyring, give --signer NAME; otherwise any member of the keyring could replace "
            "the whole log");
    const Trust trusted = trust.load();
    fsig::LogVerifyOptions options{.allow_truncated = allow_truncated, .trust = trusted.options};
    if (max_age) options.max_age = parse_duration("--max-age", *max_age);
    for (const std::string& file : checkpoints)
        options.checkpoints.push_back(fsig::read_log_checkpoint(input_path(file)));
    if (start) options.start = fsig::read_log_checkpoint(input_path(*start));
    // A log checkpoint that was given with --checkpoint can be replaced by a later one with no
    // loss, unless it was also given with --start.
    const auto overwrite =
        overwrite_if(force || (std::ranges::count(checkpoints, write_checkpoint) != 0 &&
                               write_checkpoint != start));
    if (write_checkpoint == standard_stream) wrong_usage("--write-checkpoint needs a file");
    if (write_checkpoint) fsig::check_output(*write_checkpoint, overwrite);

    const LogReport report = [&] {
        ProgressBar bar;
        options.progress = bar.callback();
        return fsig::verify_log(logs, trusted.keys, options);
    }();
    const auto signer =
        report.last_good ? trusted.name_of(report.last_good->fingerprint) : std::nullopt;
    Json fields = json_of(report);
    if (trusted.keyring) fields["signer"] = signer ? Json(*signer) : Json();
    json ? print_json(fields) : print_text(logs.back(), report, signer);
    const LogOutcome outcome = outcome_of(report.status);
    if (!report.problem.empty())
        complain("{}: {}: {}", report.damage ? text_of(*report.damage) : logs.back().string(),
                 outcome.words, report.problem);
    if (write_checkpoint && report.problem.empty())
        fsig::write_file(*write_checkpoint, fsig::to_text(*report.last_good), overwrite);
    return outcome.exit;
}

}  // namespace

std::unique_ptr<Command> make_log_verify() {
    return std::make_unique<LogVerify>();
}

}  // namespace cli
