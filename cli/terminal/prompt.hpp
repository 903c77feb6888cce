#pragma once

#include <optional>
#include <string>

#include "fsig/passphrase.hpp"

namespace terminal {

/// Asks on the terminal, with no echo. Returns nothing if there is no terminal to ask on.
[[nodiscard]] std::optional<fsig::Passphrase> ask_passphrase(const std::string& question);

}  // namespace terminal
