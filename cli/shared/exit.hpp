#pragma once

#include "fsig/error.hpp"

namespace cli {

enum class Exit {
    done = 0,
    not_verified = 1,
    bad_input = 2,
    key_refuses = 3,
    untrusted = 4,
    unsealed_tail = 5
};

/// The code to exit with when both apply: the lower one, unless that is `done`.
[[nodiscard]] Exit first_of(Exit a, Exit b);

/// Prints the error and what to try, as one line. Returns the exit code for it.
Exit report(const fsig::Error& error);

}  // namespace cli
