#pragma once

#include "fsig/files.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

inline constexpr std::size_t max_secret_file_bytes = std::size_t{16} << 20;

/// Whether `path` leads to a regular file that starts like a secret key.
[[nodiscard]] bool holds_secret_key(const Path& path);

/// What a ratchet file of any version starts with.
inline constexpr std::string_view ratchet_mark = "FSIG RATCHET V";
[[nodiscard]] bool holds_ratchet(const Path& path);

inline constexpr std::string_view seals_mark = "FSIG SEALS V";
[[nodiscard]] bool holds_seals(const Path& path);

/// Errors: `storage` unless files can be made and renamed in `path`'s folder.
void check_folder_writable(const Path& path, std::string_view action);

/// `check_output`, but a secret key may be replaced. Returns whether something is there now.
bool check_replaceable(const Path& path, Overwrite overwrite);

}  // namespace fsig::detail
