#pragma once

#include "cli/shared/command.hpp"
#include "cli/terminal/json.hpp"

/// How the result of verifying a log, or a part of one, is shown.
namespace cli {

/// As in "line 7" or "lines 7 to 9".
[[nodiscard]] std::string text_of(fsig::LineRange lines);

/// As in "after T and before T".
[[nodiscard]] std::string text_of(const fsig::TimeSpan& span);
[[nodiscard]] Json json_of(const std::optional<fsig::TimeSpan>& span);

/// The fields that a log and an excerpt both have.
[[nodiscard]] Json json_of_coverage(const fsig::LogReport& report);
[[nodiscard]] Json json_of(const fsig::LogReport& report);

/// These print the lines that follow the verdict.
void print_coverage(const fsig::LogReport& report, const fsig::Keyring& trusted);
void print_details(const fsig::LogReport& report);

/// Prints a row for each record: its line, period, time, marks and text, with tabs between them.
/// The text is escaped if standard output is a terminal, and is otherwise the log's own bytes.
/// It prints none unless the excerpt is good, and its memory does not grow with their number.
void print_records(const fsig::LogExcerpt& excerpt);

/// Prints the object `fields`, with the same records added as its last field.
void print_json_with_records(const Json& fields, const fsig::LogExcerpt& excerpt);

}  // namespace cli
