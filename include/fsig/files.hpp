#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "fsig/parameters.hpp"
#include "fsig/proof.hpp"
#include "fsig/public_key.hpp"
#include "fsig/revocation.hpp"
#include "fsig/signature.hpp"

/// Parameters and their proofs, public keys, signatures and revocations as text, and in files.
/// docs/format.md has the formats.
///
/// Each is one *block*, from a BEGIN line to an END line. The readers accept a block as people
/// paste it: with other text around it, quoted as in a mail, or with its line ends written as `\n`.
///
/// The path "/dev/stdin" is read from descriptor 0, whatever that is.
///
/// Errors in reading: `malformed`, `unsupported`, `too_large`, `storage`.
namespace fsig {

inline constexpr std::size_t max_public_file_bytes = std::size_t{4} << 20;

/// What a secret key file says in the clear.
struct SecretKeyInfo {
    PublicKey public_key;
    Period period;
    bool has_passphrase = false;
    std::optional<std::filesystem::path> ratchet{};
    bool log = false;
};

struct RatchetInfo {
    Digest fingerprint;     ///< of the key that it serves
    std::uint64_t changes;  ///< of that key, so far
};

/// What a log's file of seals says of itself.
struct SealsInfo {
    Digest fingerprint;
};

/// One seal of a log, to be kept out of a thief's reach.
struct LogCheckpoint {
    Digest fingerprint;  ///< of the log's key
    Period period;
    Digest seal;  ///< its hash

    friend bool operator==(const LogCheckpoint&, const LogCheckpoint&) = default;
};

[[nodiscard]] FSIG_API std::string to_text(const Parameters& parameters);
[[nodiscard]] FSIG_API std::string to_text(const SetupProof& proof);
[[nodiscard]] FSIG_API std::string to_text(const PublicKey& key);
[[nodiscard]] FSIG_API std::string to_text(const Signature& signature);
[[nodiscard]] FSIG_API std::string to_text(const Revocation& revocation);
[[nodiscard]] FSIG_API std::string to_text(const LogCheckpoint& checkpoint);

[[nodiscard]] FSIG_API Parameters parse_parameters(std::string_view text);
[[nodiscard]] FSIG_API SetupProof parse_setup_proof(std::string_view text);
[[nodiscard]] FSIG_API PublicKey parse_public_key(std::string_view text);
[[nodiscard]] FSIG_API Signature parse_signature(std::string_view text);
[[nodiscard]] FSIG_API Revocation parse_revocation(std::string_view text);
[[nodiscard]] FSIG_API LogCheckpoint parse_log_checkpoint(std::string_view text);

[[nodiscard]] FSIG_API Parameters read_parameters(const std::filesystem::path& path);
[[nodiscard]] FSIG_API SetupProof read_setup_proof(const std::filesystem::path& path);
[[nodiscard]] FSIG_API PublicKey read_public_key(const std::filesystem::path& path);
[[nodiscard]] FSIG_API Signature read_signature(const std::filesystem::path& path);
[[nodiscard]] FSIG_API Revocation read_revocation(const std::filesystem::path& path);
[[nodiscard]] FSIG_API LogCheckpoint read_log_checkpoint(const std::filesystem::path& path);
/// Takes no lock and changes nothing, so it can run beside a signer.
[[nodiscard]] FSIG_API SecretKeyInfo read_secret_key_info(const std::filesystem::path& path);

/// Text or a file with one block or more. If it has several, it may hold nothing else but blank
/// lines and `#` comments, so that a stranger's key that is quoted in a mail is never trusted.
[[nodiscard]] FSIG_API std::vector<PublicKey> parse_public_keys(std::string_view text);
[[nodiscard]] FSIG_API std::vector<Revocation> parse_revocations(std::string_view text);
[[nodiscard]] FSIG_API std::vector<PublicKey> read_public_keys(const std::filesystem::path& path);
[[nodiscard]] FSIG_API std::vector<Revocation> read_revocations(const std::filesystem::path& path);

/// A file of hexadecimal digits and white space, for public values.
[[nodiscard]] FSIG_API Bytes read_hex(const std::filesystem::path& path);

/// Later versions may append kinds, so give a visitor a case for all others.
using AnyFile = std::variant<Parameters, PublicKey, SecretKeyInfo, Signature, Revocation,
                             RatchetInfo, SealsInfo, LogCheckpoint, SetupProof>;
/// Leave `known_kinds` out. It tells a newer library which kinds your program was compiled with,
/// and the library reports any other as `unsupported`.
[[nodiscard]] FSIG_API AnyFile read_any(const std::filesystem::path& path,
                                        std::size_t known_kinds = std::variant_size_v<AnyFile>);

/// The same for every block of a file, whatever text stands between them. This is for showing a
/// file: do not trust the keys that it returns.
[[nodiscard]] FSIG_API std::vector<AnyFile> read_every_block(
    const std::filesystem::path& path, std::size_t known_kinds = std::variant_size_v<AnyFile>);

/// Whether `path` leads to a regular file that starts like a setup's proof, even a damaged one.
[[nodiscard]] FSIG_API bool holds_setup_proof(const std::filesystem::path& path);

enum class Overwrite : bool { no, yes };

/// Writes `text` durably, and whole or not at all. It replaces only regular files, and never a
/// secret key, its lock, a ratchet file or a log's seals. Errors: `exists`, `storage`.
FSIG_API void write_file(const std::filesystem::path& path, std::string_view text,
                         Overwrite overwrite = Overwrite::no);

/// What `write_file` would refuse, as far as that can be known before the work that it would save.
FSIG_API void check_output(const std::filesystem::path& path, Overwrite overwrite);

}  // namespace fsig
