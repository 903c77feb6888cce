#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fsig/bytes.hpp"

/// Lists of files and their hashes, as `sha256sum` and its kin write them. Signing one list covers
/// a whole release. docs/commands.md has the forms and the rules.
namespace fsig {

inline constexpr std::size_t max_checksum_list_bytes = std::size_t{64} << 20;

/// The hashes that are strong enough to vouch for a file.
enum class HashKind {
    sha256,
    sha384,
    sha512,
    sha3_256,
    sha3_512,
    blake2b,
    sha512_or_blake2b  ///< `sha512sum` and `b2sum` write lines of the same form
};

/// One line of a list.
struct ListedFile {
    std::string name;      ///< any bytes but zero, so escape it before showing it
    Digest hash;           ///< the first 32 bytes of the hash, and so all of a SHA-256 hash
    Bytes rest_of_hash{};  ///< what a longer hash has after those
    HashKind kind = HashKind::sha256;

    friend bool operator==(const ListedFile&, const ListedFile&) = default;
};

/// Returns the lines that give a strong hash of a file. Any other line vouches for nothing, and
/// `warn` hears of those that may have been meant to.
///
/// Verify the signature on the very bytes that you pass here, and not on a second reading of the
/// file. Errors: `malformed` if no line is left, naming the format if it is a known one;
/// `too_large`.
[[nodiscard]] FSIG_API std::vector<ListedFile> parse_checksum_list(
    ByteView list, const std::function<void(const std::string& warning)>& warn = {});

/// A file to be checked, and all that a list says of it.
struct FileToCheck {
    std::string path;
    std::vector<ListedFile> lines;  ///< empty if the file is not listed

    /// Whether the file is listed, and has every hash that the list gives for it.
    /// Errors: `storage`, also if it is not a regular file.
    [[nodiscard]] FSIG_API bool matches() const;
};

/// Where a list and its signature are. Either is empty if it came from no file.
struct ListPlace {
    std::filesystem::path list, signature;
};

/// Finds the files that the `lines` of a list stand for. Each name is looked for beside the list
/// and in the current folder, and if it is in both places, both files are returned. A list cannot
/// vouch for itself or its signature, so those are left out.
///
/// If any others are `named`, only they are returned, however their paths are spelled. A folder
/// stands for the listed files in it. Errors: `invalid_argument` if that leaves no file to check.
[[nodiscard]] FSIG_API std::vector<FileToCheck> find_listed_files(
    std::span<const ListedFile> lines, const ListPlace& place,
    std::span<const std::string> named = {});

}  // namespace fsig
