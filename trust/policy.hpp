#pragma once

#include "fsig/keyring.hpp"

/// A keyring's policy as people write it, in TOML.
namespace fsig::detail {

inline constexpr std::string_view policy_file_name = "policy.toml";

/// `keys` gives the names that `text` may use. The result is still to be settled; see
/// `KeyringContents`. Errors: `malformed`, with the line; `too_large`.
[[nodiscard]] KeyringPolicy parse_policy(std::string_view text, std::span<const NamedKey> keys);

[[nodiscard]] std::string policy_text(const Keyring& keyring);

}  // namespace fsig::detail
