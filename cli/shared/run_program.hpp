#pragma once

#include "cli/shared/exit.hpp"

namespace cli {

using ProgramBody = Exit (*)(int argc, const char* const* argv);

/// The `main` of a program that handles keys. It makes the process safe for that, calls `body`,
/// prints any error, and returns the exit code.
[[nodiscard]] int run_program(int argc, const char* const* argv, ProgramBody body);

}  // namespace cli
