#pragma once

#include "fsig/keygen.hpp"

/// What only our own programs need to know of keys. This header is not installed.
namespace fsig {

/// Throws the error that `generate_key_files` would throw for these paths, without making a key.
/// Call this before running a long setup for the key.
FSIG_API void check_key_outputs(const std::filesystem::path& secret_file,
                                const std::filesystem::path& public_file, Overwrite overwrite,
                                const std::optional<std::filesystem::path>& ratchet = {});

/// Does the same for `generate_many_key_files`.
/// Errors: also `invalid_argument` if a file is named twice, or if several keys would share
/// `ratchet`.
FSIG_API void check_many_key_outputs(std::span<const KeyFileNames> names, Overwrite overwrite,
                                     const std::optional<std::filesystem::path>& ratchet = {});

/// Like `read_any`, but returns every block in the file, whatever text stands between the blocks.
/// Use it only to display a file, and do not trust the keys that it returns.
[[nodiscard]] FSIG_API std::vector<AnyFile> read_every_block(const std::filesystem::path& path);

/// Returns whether `period` is the last one of a counting key that stays there when it signs.
[[nodiscard]] FSIG_API bool stays_in_last_period(const PublicKey& key, Period period);

/// Says, in words for the key's owner, that `key` has signed in `period` and is still there.
[[nodiscard]] FSIG_API std::string describe_exposure(const PublicKey& key, Period period);

}  // namespace fsig
