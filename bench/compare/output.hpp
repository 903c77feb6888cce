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

/// The marks that follow a figure in text: * if it is shaped, x if it is extrapolated, and ! if it
/// is noisy.
[[nodiscard]] std::string marks_of(const Figure& figure);
/// A duration with its marks.
[[nodiscard]] std::string marked(const Figure& figure);
/// A sentence that explains the marks * and x.
extern const char* const marks_legend;

/// Sets the fields NAME_us, NAME_basis and NAME_noisy.
void add_figure(Json& object, const std::string& name, const Figure& figure);

/// Warns on standard error if any figure, anywhere in `results`, is flagged as noisy.
void warn_of_noise(const Json& results);

using TextRow = std::vector<std::string>;

/// Prints a Markdown table whose columns line up. The first row is the heading.
void print_rows(const std::vector<TextRow>& rows);

/// Prints a line for each object. The columns are the first object's fields, except those that hold
/// lists or objects.
void print_csv(const Json& objects);

}  // namespace bench
