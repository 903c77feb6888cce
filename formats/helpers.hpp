#pragma once

#include "fsig/files.hpp"

/// What only our own programs need of the file formats. This header is not installed.
namespace fsig {

/// Reads a whole file of public bytes. Errors: `storage`, `too_large`.
[[nodiscard]] FSIG_API Bytes read_bytes(const std::filesystem::path& path, std::size_t max_bytes);

/// Reads a file of hexadecimal digits and white space, and returns the public bytes.
[[nodiscard]] FSIG_API Bytes read_hex(const std::filesystem::path& path);

/// Parses a SHA-256 hash in hexadecimal, as people paste one: perhaps after "sha256", and with
/// white space or colons in it.
/// Errors: `invalid_argument`.
[[nodiscard]] FSIG_API Digest parse_digest(std::string_view text);

/// Returns FILE.fsig. Errors: `invalid_argument` if `file` is a signature that has none itself, or
/// if FILE.fsig is a pipe or a device, which the user did not name and which could block.
[[nodiscard]] FSIG_API std::string signature_beside(const std::string& file);

/// Returns where the proof of a parameter file is kept by default: FILE.proof.
[[nodiscard]] inline std::filesystem::path proof_beside(std::filesystem::path parameter_file) {
    return parameter_file += ".proof";
}

/// Returns whether `path` leads to a regular file that starts like a setup proof, even a damaged
/// proof.
[[nodiscard]] FSIG_API bool holds_setup_proof(const std::filesystem::path& path);

/// Reads FILE.proof, if it is there. If that is no proof of `parameters`, `warn` hears of it.
/// Errors: those of `read_setup_proof`.
[[nodiscard]] FSIG_API std::optional<SetupProof> read_proof_beside(
    const std::filesystem::path& parameter_file, const Parameters& parameters,
    const std::function<void(const std::string&)>& warn);

/// Names a period, as in "period 7". For a clock-bound key, it adds when the period starts and
/// ends.
[[nodiscard]] FSIG_API std::string describe_period(const PublicKey& key, Period period);

/// A short description of a modulus, so that a person can compare the modulus with its source.
struct ModulusSummary {
    unsigned bits = 0;
    /// Whether `bits` is a multiple of 128. If it is not, a digit may have been lost or added.
    bool usual_size = false;
    std::string decimal;      ///< the first and last digits, as in "2519590847...2120720357"
    std::string hexadecimal;  ///< the first and last hexadecimal digits
};

[[nodiscard]] FSIG_API ModulusSummary summarize_modulus(ByteView modulus);

/// What opening a secret key will need.
struct KeyLocks {
    bool has_passphrase;
    bool has_ratchet;
};

/// Reads only the start of the file, and so does not check it. Returns nothing if that start is not
/// a secret key's.
[[nodiscard]] FSIG_API std::optional<KeyLocks> glance_at_key(const std::filesystem::path& path);

}  // namespace fsig
