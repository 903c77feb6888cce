#include "cli/shared/log_reports.hpp"

namespace cli {
namespace {

using fsig::LogReport;
using fsig::LogStatus;

Json json_of_lines(const LogReport::Lines& lines) {
    return {{"file", lines.file.string()},
            {"first_line", lines.first},
            {"last_line", lines.last ? Json(*lines.last) : Json()}};
}

Json json_of_span(const std::optional<LogReport::Span>& span) {
    if (!span) return {};
    return {{"records", span->records},
            {"bytes", span->bytes},
            {"first_period", span->first.value},
            {"last_period", span->last.value},
            {"first_time", fsig::to_text(span->first_time)},
            {"last_time", fsig::to_text(span->last_time)}};
}

std::string text_of_span(const LogReport::Span& span) {
    return fmt::format("{} records, {} bytes; periods {} to {}; sealed {} to {}", span.records,
                       span.bytes, span.first.value, span.last.value,
                       fsig::to_text(span.first_time), fsig::to_text(span.last_time));
}

}  // namespace

std::string text_of(fsig::LineRange lines) {
    return lines.first == lines.last ? fmt::format("line {}", lines.first)
                                     : fmt::format("lines {} to {}", lines.first, lines.last);
}

Json json_of_coverage(const LogReport& report) {
    const auto& good = report.last_good;
    return {{"status", name_of(report.status)},
            {"fingerprint", good ? Json(fsig::to_hex(good->fingerprint)) : Json()},
            {"problem", report.problem.empty() ? Json() : Json(report.problem)},
            {"covered", json_of_span(report.covered)},
            {"past_cutoff", json_of_span(report.past_cutoff)},
            {"recovery_count", report.recovery_count}};
}

Json json_of(const fsig::LogReport& report) {
    Json recoveries = Json::array();
    for (const auto& [period, lines] : report.recoveries)
        recoveries.emplace_back(json_of_lines(lines))["period"] = period.value;
    Json steps = Json::array();
    for (const auto& [period, from, to] : report.clock_steps)
        steps.push_back(
            {{"period", period.value}, {"from", fsig::to_text(from)}, {"to", fsig::to_text(to)}});
    Json files = Json::array();
    for (const auto& file : report.files) files.push_back(file.string());
    const auto& good = report.last_good;
    const auto& split = report.split_record;
    Json fields = json_of_coverage(report);
    fields.update(
        {{"recoveries", recoveries},
         {"damage", report.damage ? json_of_lines(*report.damage) : Json()},
         {"beginning_missing", report.status == LogStatus::beginning_missing},
         {"stray_file", report.status == LogStatus::stray_file},
         {"file_not_given", report.status == LogStatus::file_not_given},
         {"last_good_seal",
          good ? Json{{"period", good->period.value}, {"hash", fsig::to_hex(good->seal)}} : Json()},
         {"split_record",
          split ? Json{{"file", split->file.string()}, {"line", split->first}} : Json()},
         {"unsealed_bytes", report.unsealed_bytes},
         {"continues", report.continues},
         {"clock_step_count", report.clock_step_count},
         {"clock_steps", steps},
         {"files", files},
         {"warnings", report.warnings}});
    return fields;
}

void print_coverage(const LogReport& report, const std::optional<std::string>& signer) {
    say("  covered: {}", report.covered ? text_of_span(*report.covered) : "nothing");
    if (signer) say("  signer: {}", *signer);
    if (report.last_good) say("  key: {}", fsig::to_hex(report.last_good->fingerprint));
    if (report.damage && report.last_good)
        say("  last good seal: period {}", report.last_good->period.value);
    if (report.past_cutoff) say("  after the cutoff: {}", text_of_span(*report.past_cutoff));
}

void print_details(const fsig::LogReport& report) {
    if (report.split_record)
        say("  split record: {}; only its start is covered, so it is not counted",
            report.split_record->text());
    if (report.unsealed_bytes != 0) say("  unsealed tail: {} bytes", report.unsealed_bytes);
    if (report.continues)
        say("  the log was rotated, and goes on in a file that was not given or has no seal");
    for (const auto& [period, lines] : report.recoveries)
        say("  recovered: {}, unsealed until period {}", lines.text(), period.value);
    for (const auto& [period, from, to] : report.clock_steps)
        say("  the clock stepped before period {}: {}, then {}", period.value, fsig::to_text(from),
            fsig::to_text(to));
    if (const auto more = report.recovery_count + report.clock_step_count -
                          report.recoveries.size() - report.clock_steps.size())
        say("  and {} more recoveries or clock steps", more);
}

}  // namespace cli
