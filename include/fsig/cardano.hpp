#pragma once

#include <filesystem>

#include "fsig/files.hpp"
#include "fsig/raw.hpp"

/// Reads and writes cardano-cli's key-evolving signature (KES) key files: `kes.skey`, the secret
/// signing key, and `kes.vkey`, the public verification key. They hold keys of the schemes
/// "kes-sum(d)" and "kes-compact(d)".
///
/// Errors: any call may fail with `too_large`, `storage` or `malformed`. A file is also `malformed`
///         if its length does not match the type that it declares.
namespace fsig::cardano {

/// Chooses between the signature formats of "kes-sum(d)" and "kes-compact(d)". The key files do not
/// say which format is meant. Cardano's blocks use `sum`.
enum class Form { sum, compact };

/// Reads a `kes.skey` file. The file does not store the key's period, so this call works the period
/// out from the key itself.
/// Errors: also `key_mismatch` if the key is damaged.
/// Warning: the file is not changed. It can still sign for every period that the returned key later
///          erases.
[[nodiscard]] FSIG_API SecretKey read_signing_key(const std::filesystem::path& path,
                                                  Form form = Form::sum);

/// Reads a `kes.vkey` file.
[[nodiscard]] FSIG_API PublicKey read_verification_key(const std::filesystem::path& path,
                                                       Form form = Form::sum);

/// Writes `key` as a `kes.skey` file, with mode 0600.
/// Errors: also `invalid_argument` if `key` is not of a KES scheme; `key_spent`; `exists`.
/// Warning: the file is a copy of the secret, and updating `key` does not erase it.
/// Warning: the file does not say which period the key is in, and cardano-node assumes that every
///          key it loads is in period 0. If `key` is in a later period, the node's blocks are
///          invalid.
FSIG_API void write_signing_key(const std::filesystem::path& path, const SecretKey& key,
                                Overwrite overwrite = Overwrite::no);

/// Overwrites a `kes.skey` file with zeros and removes it. `imported` is the key that was read from
/// that file. If `path` is a symbolic link, its target is erased and the link itself stays.
/// Errors: also `key_mismatch` if the file no longer holds the key `imported`.
/// Warning: copy-on-write file systems and SSDs can keep the old bytes.
FSIG_API void erase_signing_key(const std::filesystem::path& path, const SecretKey& imported);

/// Throws `storage` if `erase_signing_key` could not erase `path`, and changes nothing. Call this
/// before importing a key from the file.
FSIG_API void check_erasable(const std::filesystem::path& path);

/// Writes `key` as a `kes.vkey` file, in the way that `write_file` does.
FSIG_API void write_verification_key(const std::filesystem::path& path, const PublicKey& key,
                                     Overwrite overwrite = Overwrite::no);

}  // namespace fsig::cardano
