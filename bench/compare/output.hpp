#pragma once

#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/setups.hpp"
#include "cli/terminal/json.hpp"

namespace bench {

using terminal::Json;

/// The CPU, the back end, the threads and the libraries' versions.
[[nodiscard]] Json machine();
[[nodiscard]] std::string machine_line();

/// Rounded to a nanosecond.
[[nodiscard]] double microseconds(double seconds);

/// A duration, and a mark if it was not plainly measured.
[[nodiscard]] std::string marked(const Figure& figure);
[[nodiscard]] const char* mark_of(Basis basis);

using TextRow = std::vector<std::string>;

/// As a Markdown table whose columns line up. The first row is the heading.
void print_rows(const std::vector<TextRow>& rows);

/// A line for each object, with a column for each field of the first that is not a list or object.
void print_csv(const Json& objects);

}  // namespace bench
