#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "fsig/setup.hpp"

/// Makes and checks setup proofs. An *audit* checks that a setup computed its parameters correctly.
/// With a proof, an audit takes only about as long as the setup did.
///
/// fsig/parameters.hpp and fsig/setup.hpp define the terms used here. docs/setup.md is the guide,
/// and docs/security.md says what a proof shows.
namespace fsig {

/// A proof that one set of parameters was computed correctly. It consists of Wesolowski's proof of
/// exponentiation for each *level* of the parameters. (The periods are grouped into levels, each
/// twice as long as the one before.)
///
/// A proof holds nothing secret. Each set of parameters has exactly one honest proof, whoever makes
/// it.
struct FSIG_API SetupProof {
    Digest fingerprint{};  ///< identifies the parameters that the proof claims to be for
    /// One number for each level, and one for g. Each is big-endian, and as long as the modulus N.
    std::vector<Bytes> elements;

    /// Parses bytes that `encode` returned. It checks only the format, not that the proof is valid.
    /// Errors: `malformed`.
    [[nodiscard]] static SetupProof decode(ByteView encoding);
    /// Returns the proof's binary encoding.
    /// Errors: `invalid_argument` if the fields have a form that `decode` would refuse.
    [[nodiscard]] Bytes encode() const;

    friend bool operator==(const SetupProof&, const SetupProof&) = default;
};

struct ProvenParameters {
    Parameters parameters;
    SetupProof proof;
};

/// Runs a setup as `Parameters::generate` does, and also makes a proof and checks it.
///
/// If the setup generates its own modulus, the proof adds a few percent to the time. The proof
/// needs the results of the search for primes a second time. Unless the options ask for a setup
/// checkpoint or a double check, those results are kept in an unnamed file in TMPDIR or /var/tmp,
/// which takes about one byte per period. If there is no room for that file, the search runs twice.
///
/// If the setup is given a modulus, making the proof takes about as long as the setup itself.
///
/// Errors: those of `Parameters::generate`; `unsound` if the proof fails its check.
[[nodiscard]] FSIG_API ProvenParameters generate_with_proof(const SetupOptions& options);

/// Runs `full_audit`, and makes a proof as it goes. This needs no secret, so anyone can do it
/// for any parameters. `checkpoint` is an audit checkpoint, as in `AuditOptions`.
/// Errors: `unsound`; `storage` or `malformed` if the audit checkpoint cannot be used.
[[nodiscard]] FSIG_API SetupProof
prove(const Parameters& parameters, const std::optional<std::filesystem::path>& checkpoint = {});

struct AuditOptions {
    /// An *audit checkpoint*: a folder in which the audit saves its finished work, so that
    /// repeating an interrupted call resumes it. A setup checkpoint is refused here, because the
    /// audit would repeat any wrong prime stored there instead of detecting it.
    /// Warning: the audit trusts the folder's contents, so never use a folder that somebody else
    ///          made.
    std::optional<std::filesystem::path> checkpoint{};
    /// An optional extra way to search for the primes, such as a GPU.
    Searcher searcher{};
};

/// Audits `parameters` with the help of `proof`, and returns normally if they pass. This shows
/// everything that `full_audit` shows, unless whoever made the proof has the factors of N.
/// Nearly all the work is the search for each period's prime, which can be divided among threads
/// and searchers.
///
/// Errors: `unsound` if the parameters or the proof are wrong; `invalid_argument` if the proof is
///         for other parameters; `storage` or `malformed` if the audit checkpoint cannot be used;
///         `internal` if the search fails a spot check.
FSIG_API void audit_with_proof(const Parameters& parameters, const SetupProof& proof,
                               const AuditOptions& options = {});

}  // namespace fsig
