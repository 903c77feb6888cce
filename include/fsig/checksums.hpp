#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "fsig/verifier.hpp"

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

enum class FileVerdict {
    good,        ///< it has every hash that the list gives for it
    changed,     ///< it lacks one of those hashes
    not_listed,  ///< the caller named it, and the list gives no strong hash of it
    error,       ///< it cannot be read, or is not a regular file
};

/// The verdict's name in the command's JSON, such as "not-listed".
[[nodiscard]] FSIG_API std::string_view name_of(FileVerdict verdict);

struct CheckedFile {
    std::string path;  ///< any bytes but zero, so escape it before showing it
    FileVerdict verdict = FileVerdict::error;
    std::string problem{};  ///< one line that names the file, unless the file is good
};

/// Everything that `verify_list` found.
struct ListReport {
    Signature signature;
    Verification verification;
    std::vector<CheckedFile> files{};     ///< empty unless the signature is to be trusted
    std::vector<std::string> warnings{};  ///< of lines that vouch for nothing, and of folders

    /// Returns whether the list and all the files are to be trusted.
    [[nodiscard]] FSIG_API bool good() const;
};

struct ListOptions {
    /// The list's signature. The default is LIST.fsig.
    std::optional<std::filesystem::path> signature{};
    /// If there are any, only these are checked, however their paths are spelled. A folder stands
    /// for the listed files in it.
    std::vector<std::string> files{};
    /// Is called with the report so far: once the signature is judged, and again after each file.
    std::function<void(const ListReport&)> notify{};
};

/// Verifies the signature on a list and, if it is to be trusted, checks the listed files.
///
/// Each name is looked for beside the list and in the current folder, and if it is in both places,
/// both files are checked. A list cannot vouch for itself or its signature, so those are left out.
/// Errors: those of `read_signature` and `parse_checksum_list`; `invalid_argument` if there is no
///         file to check.
[[nodiscard]] FSIG_API ListReport verify_list(const Verifier& verifier,
                                              const std::filesystem::path& list,
                                              const ListOptions& options = {});

}  // namespace fsig
