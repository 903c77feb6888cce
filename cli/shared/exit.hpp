#pragma once

#include "fsig/git_history.hpp"
#include "fsig/log.hpp"

/// How a program ends: its exit code, and what it says of an error.
namespace cli {

enum class Exit {
    done = 0,
    not_verified = 1,
    bad_input = 2,
    key_refuses = 3,
    untrusted = 4,
    unsealed_tail = 5
};

/// Thrown to end a command that has already said what is wrong.
struct EndCommand {
    Exit exit;
};

/// The code to exit with when both apply: the lower one, unless that is `done`.
[[nodiscard]] Exit first_of(Exit a, Exit b);

[[nodiscard]] Exit exit_for(fsig::Verdict verdict);
[[nodiscard]] Exit exit_for(fsig::git::Status status);
[[nodiscard]] Exit exit_for(fsig::LogStatus status);

inline constexpr std::string_view confirm_at_the_agent =
    "if the agent's clock is right, restart it as `fsig agent --yes`";

/// Prints the error and what to try, as one line. Returns the exit code for it.
/// `how_to_confirm` is the advice for a move that is too far.
Exit report(const fsig::Error& error,
            std::string_view how_to_confirm = "give --yes if you mean it");

using ProgramBody = Exit (*)(int argc, const char* const* argv);

/// The `main` of a program that handles keys. It makes the process safe for that, calls `body`,
/// prints any error, and returns the exit code.
[[nodiscard]] int run_program(int argc, const char* const* argv, ProgramBody body);

}  // namespace cli
