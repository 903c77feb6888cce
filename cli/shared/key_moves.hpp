#pragma once

#include "cli/shared/command.hpp"

namespace cli {

/// The period that the clock calls for. Unless the user has `confirmed` the clock, it refuses a
/// move that `Signer::check_near` finds too long.
[[nodiscard]] fsig::Period clock_target(const fsig::Signer& signer, bool confirmed);

/// Moves the key with a progress bar. If Ctrl-C stops it, it says which period the key is in.
void move_key(const std::string& file, fsig::Signer& signer, fsig::Period target);

}  // namespace cli
