#pragma once

#include "cli/shared/command.hpp"
#include "cli/terminal/json.hpp"

namespace cli {

/// The fields that `inspect` shows. docs/commands.md lists them.
[[nodiscard]] Json description_of(const fsig::AnyFile& content);
[[nodiscard]] Json description_of(const fsig::AgentStatus& status);
[[nodiscard]] Json description_of(const fsig::RatchetStatus& status);
/// The fields of a secret key, with those of its ratchet.
[[nodiscard]] Json description_of_key_file(const std::string& file);
void add_ratchet_of(const std::string& key_file, Json& fields);

/// The fields period_start and period_end. There are none for a key that is not bound to the clock.
[[nodiscard]] Json period_bounds(const fsig::PublicKey& key, fsig::Period period);

[[nodiscard]] Json description_of(const fsig::KeyringVersion& version);

/// These add to a result which version of a signed keyring it was judged by.
void add_version_of(const fsig::Keyring& keyring, Json& result);
void print_version_of(const fsig::Keyring& keyring);

}  // namespace cli
