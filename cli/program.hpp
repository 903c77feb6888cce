#pragma once

#include "cli/shared/exit.hpp"

namespace cli {

/// Reads the command line, and runs the command or prints the help that it asks for.
[[nodiscard]] Exit parse_and_run(int argc, const char* const* argv);

}  // namespace cli
