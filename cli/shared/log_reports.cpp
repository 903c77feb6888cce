#include "cli/shared/log_reports.hpp"
#include "cli/shared/describe.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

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
    return fmt::format("{}, {}; {}; sealed {} to {}", fsig::counted(span.records, "record"),
                       fsig::counted(span.bytes, "byte"),
                       span.first == span.last
                           ? fmt::format("period {}", span.first.value)
                           : fmt::format("periods {} to {}", span.first.value, span.last.value),
                       fsig::to_text(span.first_time), fsig::to_text(span.last_time));
}

std::vector<std::string_view> marks_of(const fsig::LogRecord& record) {
    std::vector<std::string_view> marks;
    if (record.lacks_start) marks.emplace_back("partial-start");
    if (record.start_unproven) marks.emplace_back("start-unproven");
    if (record.lacks_end) marks.emplace_back("partial-end");
    if (record.continued) marks.emplace_back("continued");
    if (record.continues) marks.emplace_back("continues");
    if (record.recovered) marks.emplace_back("recovered");
    return marks;
}

/// Prints what `format` appends for each record. `run_program` reports a failure to write.
void print_each(const fsig::LogExcerpt& excerpt,
                const std::function<void(std::string&, const fsig::LogRecord&)>& format) {
    if (!excerpt.good()) return;
    struct OutputFailed {};
    std::string text;
    try {
        excerpt.for_each_record([&](const fsig::LogRecord& record) {
            format(text, record);
            if (text.size() < 65536) return;
            if (!print_verbatim(text)) throw OutputFailed();
            text.clear();
        });
    } catch (const OutputFailed&) {
        return;
    }
    print_verbatim(text);
}

}  // namespace

std::string text_of(fsig::LineRange lines) {
    return lines.first == lines.last ? fmt::format("line {}", lines.first)
                                     : fmt::format("lines {} to {}", lines.first, lines.last);
}

std::string text_of(const fsig::TimeSpan& span) {
    return fmt::format("{} before {}",
                       span.after ? "after " + fsig::to_text(*span.after) + " and"
                                  : "from the log's start to just",
                       fsig::to_text(span.before));
}

Json json_of(const std::optional<fsig::TimeSpan>& span) {
    if (!span) return {};
    return {{"after", span->after ? Json(fsig::to_text(*span->after)) : Json()},
            {"before", fsig::to_text(span->before)}};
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
    Json losses = Json::array();
    for (const auto& [lines, records, bytes] : report.losses)
        losses.emplace_back(json_of_lines(lines))
            .update({{"missing_records", records}, {"missing_bytes", bytes}});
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
         {"loss_count", report.loss_count},
         {"losses", losses},
         {"files", files},
         {"warnings", report.warnings}});
    return fields;
}

void print_coverage(const LogReport& report, const fsig::Keyring& trusted) {
    say("  covered: {}", report.covered ? text_of_span(*report.covered) : "nothing");
    const fsig::NamedKey* const key =
        report.last_good ? trusted.find(report.last_good->fingerprint) : nullptr;
    if (key != nullptr && !key->name.empty()) say("  signer: {}", key->name);
    print_version_of(trusted);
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
    for (const auto& loss : report.losses) say("  lost: {}", loss.text());
    if (const auto more = report.recovery_count + report.clock_step_count + report.loss_count -
                          report.recoveries.size() - report.clock_steps.size() -
                          report.losses.size())
        say("  and {} more recoveries, clock steps or losses", more);
}

void print_records(const fsig::LogExcerpt& excerpt) {
    if (excerpt.good()) print_verbatim("line\tperiod\ttime\tmarks\trecord\n");
    const bool is_terminal = isatty(STDOUT_FILENO) != 0;
    // Most records have the same periods and time as the one before.
    std::optional<std::pair<fsig::Period, fsig::Period>> periods;
    std::string when;
    print_each(excerpt, [&](std::string& out, const fsig::LogRecord& record) {
        if (const std::pair now{record.first_period, record.period}; periods != now) {
            periods = now;
            when = fmt::format("\t{}{}\t{}\t",
                               now.first == now.second ? "" : fmt::format("{}-", now.first.value),
                               now.second.value, fsig::to_text(record.time));
        }
        if (record.line) {
            const fmt::format_int line(*record.line);
            out.append(line.data(), line.size());
        } else {
            out += '-';
        }
        out += when;
        if (const auto marks = marks_of(record); marks.empty()) {
            out += '-';
        } else {
            out += fmt::to_string(fmt::join(marks, ","));
        }
        out += '\t';
        const std::string_view text = fsig::text_of(record.bytes);
        out += is_terminal ? escaped(text) : text;
        out += '\n';
    });
}

void print_json_with_records(const Json& fields, const fsig::LogExcerpt& excerpt) {
    std::string head = json_text(fields, 2);
    head.resize(head.rfind('\n'));  // before the closing brace
    print_verbatim(head + ",\n  \"records\": [");
    bool started = false;
    print_each(excerpt, [&](std::string& out, const fsig::LogRecord& record) {
        const std::string_view text = fsig::text_of(record.bytes);
        const bool is_text = is_utf_8(text);
        const Json row{{"line", record.line ? Json(*record.line) : Json()},
                       {"first_period", record.first_period.value},
                       {"period", record.period.value},
                       {"time", fsig::to_text(record.time)},
                       {"marks", marks_of(record)},
                       {"text", is_text ? Json(text) : Json()},
                       {"hex", is_text ? Json() : Json(fsig::to_hex(record.bytes))}};
        out += (std::exchange(started, true) ? ",\n    " : "\n    ") + json_text(row, -1);
    });
    print_verbatim(started ? "\n  ]\n}\n" : "]\n}\n");
}

}  // namespace cli
