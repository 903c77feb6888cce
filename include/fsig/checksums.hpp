#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "fsig/bytes.hpp"

/// Lists of files and their SHA-256 hashes, as `sha256sum` writes them. Signing one list covers a
/// whole release.
namespace fsig {

inline constexpr std::size_t max_checksum_list_bytes = std::size_t{64} << 20;

struct ListedFile {
    std::string name;  ///< any bytes but zero, so escape it before showing it
    Digest hash;

    friend bool operator==(const ListedFile&, const ListedFile&) = default;
};

/// Reads lines of the form `HASH  NAME`, and of the form `SHA256 (NAME) = HASH` that `--tag` gives.
/// A line that starts with a backslash has escapes in its name. Blank lines and `#` comments are
/// skipped.
///
/// Verify the signature on the very bytes that you pass here, and not on a second reading of the
/// file. Errors: `malformed`, naming the line, and also if no file is listed; `too_large`.
[[nodiscard]] FSIG_API std::vector<ListedFile> parse_checksum_list(ByteView list);

}  // namespace fsig
