#pragma once

#include <filesystem>

#include "fsig/files.hpp"
#include "fsig/raw.hpp"

/// cardano-cli's `kes.skey` and `kes.vkey` files, for the schemes "kes-sum(d)" and
/// "kes-compact(d)".
///
/// Errors: `malformed`, also where a file's type and its length disagree; `too_large`; `storage`.
namespace fsig::cardano {

/// The files don't say which form their signatures take. Cardano's blocks use `sum`.
enum class Form { sum, compact };

/// The period is recovered from the key itself. Errors: also `key_mismatch` for a damaged key.
/// Warning: the file stays as it is, and can still sign for every period that this key leaves.
[[nodiscard]] FSIG_API SecretKey read_signing_key(const std::filesystem::path& path,
                                                  Form form = Form::sum,
                                                  const Progress& progress = {});

[[nodiscard]] FSIG_API PublicKey read_verification_key(const std::filesystem::path& path,
                                                       Form form = Form::sum);

/// With mode 0600. Errors: also `invalid_argument` for another scheme; `key_spent`; `exists`.
/// Warning: the file is a copy, which no update of `key` erases.
/// Warning: the file does not say which period the key is in, and cardano-node takes every key that
///          it loads to be in period 0. With a key that has moved, its blocks are invalid.
FSIG_API void write_signing_key(const std::filesystem::path& path, const SecretKey& key,
                                Overwrite overwrite = Overwrite::no);

/// Overwrites a signing key's file with zeros and removes it. If `path` is a symbolic link, the
/// link itself stays. Errors: also `key_mismatch`, unless the file still holds the key `imported`.
/// Warning: copy-on-write file systems and SSDs can keep the old bytes.
FSIG_API void erase_signing_key(const std::filesystem::path& path, const SecretKey& imported);

/// What `erase_signing_key` would refuse about this path, before a key is made from it.
FSIG_API void check_erasable(const std::filesystem::path& path);

FSIG_API void write_verification_key(const std::filesystem::path& path, const PublicKey& key,
                                     Overwrite overwrite = Overwrite::no);

}  // namespace fsig::cardano
