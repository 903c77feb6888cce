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

/// Converts seconds to microseconds, rounded to the nearest nanosecond.
[[nodiscard]] double microseconds(double seconds);

/// Formats a duration, followed by " x" if it was extrapolated.
[[nodiscard]] std::string marked(const Figure& figure);
[[nodiscard]] const char* mark_of(Basis basis);

using TextRow = std::vector<std::string>;

/// Prints a Markdown table whose columns line up. The first row is the heading.
void print_rows(const std::vector<TextRow>& rows);

/// Prints a line for each object. The columns are the first object's fields, except those that hold
/// lists or objects.
void print_csv(const Json& objects);

}  // namespace bench
