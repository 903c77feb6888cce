#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "fsig/parameters.hpp"
#include "fsig/proof.hpp"
#include "fsig/public_key.hpp"
#include "fsig/revocation.hpp"
#include "fsig/signature.hpp"

/// Converts fsig's public objects to and from text, and reads and writes their files. The objects
/// are parameters, setup proofs, public keys, signatures, revocations and log checkpoints.
/// docs/format.md specifies the formats.
///
/// As text, each object is one *block*, which runs from a BEGIN line to an END line. The readers
/// accept a block as people paste it: with other text around it, quoted as in an email, or with its
/// line ends written as `\n`.
///
/// The path "/dev/stdin" is read from file descriptor 0, whatever kind of file that is.
///
/// Errors: the functions that read or parse fail with `malformed`, `unsupported`, `too_large` or
///         `storage`.
namespace fsig {

/// The size limit for a public file that fsig reads.
inline constexpr std::size_t max_public_file_bytes = std::size_t{4} << 20;

/// Stands for the TPM wherever a ratchet file's path is given or returned; see fsig/ratchet.hpp.
/// A file of that name is "./tpm".
inline constexpr std::string_view in_tpm = "tpm";

/// The unencrypted header of a secret key file. None of it is secret.
struct SecretKeyInfo {
    PublicKey public_key;
    Period period;  ///< the key's current period
    bool has_passphrase = false;
    /// The absolute path of the key's ratchet file, or `in_tpm`, if it has a ratchet. See
    /// `KeySettings::ratchet`.
    std::optional<std::filesystem::path> ratchet{};
    bool log = false;     ///< whether the key was made to seal a log
    bool manual = false;  ///< whether it moves only when told to; see `KeySettings::manual`
    /// Whether the key may have signed in `period`; see `Signer::unprotected`.
    bool unprotected = false;
};

/// The public part of a ratchet file, which is the small file whose secret encrypts a key file.
struct RatchetInfo {
    Digest fingerprint;     ///< identifies the key that the ratchet file belongs to
    std::uint64_t changes;  ///< how many times that key has changed so far
};

/// The header of a log's seals file, LOG.seals. A *seal* is a signature on a part of a log; see
/// fsig/log.hpp.
struct SealsInfo {
    Digest fingerprint;  ///< identifies the key that the file claims to be sealed by
};

/// A *log checkpoint* records one seal of a log. Keep it out of a thief's reach. A verifier that is
/// given the log checkpoint can then detect a log that was cut off before that seal.
struct LogCheckpoint {
    Digest fingerprint;  ///< identifies the log's key
    Period period;       ///< the period in which the seal was signed
    Digest seal;         ///< the hash of the seal

    friend bool operator==(const LogCheckpoint&, const LogCheckpoint&) = default;
};

/// What a *log excerpt* claims to hold. An excerpt is a part of a log that can be verified by
/// itself; see fsig/log_excerpt.hpp.
struct LogExcerptInfo {
    Digest fingerprint;   ///< identifies the log's key
    Period first, last;   ///< the periods of the seals
    std::uint64_t bytes;  ///< how many of the log's bytes they cover
};

/// What a signed keyring claims to be; see fsig/keyring.hpp.
struct KeyringInfo {
    Digest pin;
    std::uint64_t version;  ///< the newest that is finished, or 0
    bool has_draft;
};

/// Each `to_text` returns its argument as one block of text, ready for `write_file`.
[[nodiscard]] FSIG_API std::string to_text(const Parameters& parameters);
[[nodiscard]] FSIG_API std::string to_text(const SetupProof& proof);
[[nodiscard]] FSIG_API std::string to_text(const PublicKey& key);
[[nodiscard]] FSIG_API std::string to_text(const Signature& signature);
[[nodiscard]] FSIG_API std::string to_text(const Revocation& revocation);
[[nodiscard]] FSIG_API std::string to_text(const LogCheckpoint& checkpoint);

/// Each of these parses the one block of its kind in `text`.
[[nodiscard]] FSIG_API Parameters parse_parameters(std::string_view text);
[[nodiscard]] FSIG_API SetupProof parse_setup_proof(std::string_view text);
[[nodiscard]] FSIG_API PublicKey parse_public_key(std::string_view text);
[[nodiscard]] FSIG_API Signature parse_signature(std::string_view text);
[[nodiscard]] FSIG_API Revocation parse_revocation(std::string_view text);
[[nodiscard]] FSIG_API LogCheckpoint parse_log_checkpoint(std::string_view text);

/// Each of these reads a file, and parses it as the matching `parse_` function does.
[[nodiscard]] FSIG_API Parameters read_parameters(const std::filesystem::path& path);
[[nodiscard]] FSIG_API SetupProof read_setup_proof(const std::filesystem::path& path);
[[nodiscard]] FSIG_API PublicKey read_public_key(const std::filesystem::path& path);
[[nodiscard]] FSIG_API Signature read_signature(const std::filesystem::path& path);
[[nodiscard]] FSIG_API Revocation read_revocation(const std::filesystem::path& path);
[[nodiscard]] FSIG_API LogCheckpoint read_log_checkpoint(const std::filesystem::path& path);
/// Reads the header of a secret key file. This call needs no passphrase, takes no lock and changes
/// nothing, so it can run while a `Signer` has the key open.
[[nodiscard]] FSIG_API SecretKeyInfo read_secret_key_info(const std::filesystem::path& path);

/// These read one or more blocks from text or from a file. Input with several blocks may hold
/// nothing else except blank lines and `#` comments. That rule keeps a stranger's key from being
/// trusted just because an email quotes it.
[[nodiscard]] FSIG_API std::vector<PublicKey> parse_public_keys(std::string_view text);
[[nodiscard]] FSIG_API std::vector<Revocation> parse_revocations(std::string_view text);
[[nodiscard]] FSIG_API std::vector<PublicKey> read_public_keys(const std::filesystem::path& path);
[[nodiscard]] FSIG_API std::vector<Revocation> read_revocations(const std::filesystem::path& path);

/// Reads a modulus, and returns it big-endian. The file holds an RSA public key in PEM, or one
/// number. That may be decimal or hexadecimal, may follow "0x" or a label such as "RSA-2048 =", and
/// may be broken up by white space, commas or colons. A number in pieces could be two numbers, so
/// it must come to a multiple of 128 bits, or one less.
[[nodiscard]] FSIG_API Bytes read_modulus(const std::filesystem::path& path);

/// The public contents of any kind of fsig file. Later releases may append kinds, so a visitor
/// should have a default case.
using AnyFile =
    std::variant<Parameters, PublicKey, SecretKeyInfo, Signature, Revocation, RatchetInfo,
                 SealsInfo, LogCheckpoint, SetupProof, LogExcerptInfo, KeyringInfo>;
/// Reads an fsig file of any kind.
[[nodiscard]] FSIG_API AnyFile read_any(const std::filesystem::path& path);

/// Says whether a call may replace a file that already exists.
enum class Overwrite : bool { no, yes };

/// The kinds of file that are a block of text.
enum class FileKind {
    parameters,
    public_key,
    secret_key,
    signature,
    revocation,
    log_checkpoint,
    setup_proof,
    log_excerpt,
    keyring
};

/// Writes `text` to a file, atomically and durably. Even with `Overwrite::yes`, it replaces only a
/// regular file, and nothing that cannot be made again: a secret key, its lock file or its ratchet
/// file, any file of a sealed log, or an fsig file of another kind than `text`.
/// Errors: `exists`, `storage`.
FSIG_API void write_file(const std::filesystem::path& path, std::string_view text,
                         Overwrite overwrite = Overwrite::no);

/// Throws the error that `write_file` would throw for `path`, as far as that can be known without
/// writing, and from the `kind` of the text if you give it. Call this before long work whose result
/// will go to `path`.
FSIG_API void check_output(const std::filesystem::path& path, Overwrite overwrite,
                           std::optional<FileKind> kind = {});

}  // namespace fsig
