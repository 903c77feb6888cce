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
FSIG_API void write_signing_key(const std::filesystem::path& path, const SecretKey& key,
                                Overwrite overwrite = Overwrite::no);

FSIG_API void write_verification_key(const std::filesystem::path& path, const PublicKey& key,
                                     Overwrite overwrite = Overwrite::no);

}  // namespace fsig::cardano
