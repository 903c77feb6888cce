#pragma once

#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/setups.hpp"
#include "cli/terminal/json.hpp"
#include "cli/terminal/progress_bar.hpp"

namespace bench {

using terminal::Json;

/// The CPU, the back end, the threads and the libraries' versions.
[[nodiscard]] Json machine();
[[nodiscard]] std::string machine_line();

[[nodiscard]] const char* name_of(Basis basis);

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

using TextRow = std::vector<std::string>;

/// Prints a Markdown table whose columns line up. The first row is the heading.
void print_rows(const std::vector<TextRow>& rows);

/// Prints a command's results. JSON has the machine and all of `results`, CSV has their list called
/// `rows`, and text is left to `print_text`. Then it warns if any figure in them is noisy.
void print_results(Format format, const Json& results, const char* rows,
                   const std::function<void()>& print_text);

}  // namespace bench
