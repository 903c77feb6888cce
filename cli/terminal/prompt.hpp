#pragma once

#include <optional>
#include <string>

#include "fsig/passphrase.hpp"

namespace terminal {

/// Asks on the terminal, with no echo. Returns nothing if there is no terminal to ask on.
/// With `through_pipes` it asks even if standard input and standard error are both redirected, as
/// they are for a program that git runs.
[[nodiscard]] std::optional<fsig::Passphrase> ask_passphrase(const std::string& question,
                                                             bool through_pipes = false);

}  // namespace terminal
