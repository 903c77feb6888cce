#pragma once

#include <optional>
#include <string>
#include <vector>

#include "fsig/keyring.hpp"
#include "src/os/file.hpp"

/// Finds the keys and the revocations in a keyring's folder. Whatever may be a revocation is read
/// or is an error, since a revocation that is passed over leaves a thief trusted.
namespace fsig::detail {

/// One file of a keyring, and what was found in it.
struct KeyringFile {
    Path path;
    std::string name;  ///< within the keyring
    bool is_hidden;    ///< its name starts with a dot, or that of a folder above it does
    std::optional<PublicKey> key{};
    std::vector<Revocation> revocations{};
    bool is_signed_keyring = false;
    bool has_rules = false;  ///< its name and its text are like those of a policy
};

/// Returns the files in the order of their names. Errors: those of `Keyring::read`.
[[nodiscard]] std::vector<KeyringFile> read_keyring_files(const Path& folder);

}  // namespace fsig::detail
