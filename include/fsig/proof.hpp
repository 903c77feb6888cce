#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "fsig/setup.hpp"

/// Proofs of a setup, with which an audit takes about as long as the setup did. docs/setup.md is
/// the guide, and docs/security.md says what a proof shows.
namespace fsig {

/// Wesolowski's proof of exponentiation, for each level of some parameters. It holds nothing
/// secret, and given parameters have exactly one honest proof, whoever makes it.
struct FSIG_API SetupProof {
    Digest fingerprint{};  ///< of the parameters that it claims to be for
    /// One for each level and one for g, each big-endian and as long as N.
    std::vector<Bytes> elements;

    /// Checks the form only. Errors: `malformed`.
    [[nodiscard]] static SetupProof decode(ByteView encoding);
    /// Errors: `invalid_argument` unless it has a form that `decode` accepts.
    [[nodiscard]] Bytes encode() const;

    friend bool operator==(const SetupProof&, const SetupProof&) = default;
};

struct ProvenParameters {
    Parameters parameters;
    SetupProof proof;
};

/// `Parameters::generate`, and a proof that has been checked.
///
/// With a new modulus the proof adds a few percent to the time. Unless there is a checkpoint or a
/// double check, the search's results wait meanwhile in a nameless file in TMPDIR or /var/tmp, of
/// about a byte for each period; if there is no room for them, the search runs twice. With a given
/// modulus the proof takes about as long as the setup.
///
/// Errors: those of `Parameters::generate`; `unsound` if the proof fails its check.
[[nodiscard]] FSIG_API ProvenParameters generate_with_proof(const SetupOptions& options);

/// Runs the full `audit`, and makes a proof on the way. It needs no secret, so anyone can do this
/// for any parameters. `checkpoint` is a folder as in `AuditOptions`.
/// Errors: `unsound`; `storage` and `malformed` for the checkpoint.
[[nodiscard]] FSIG_API SetupProof
prove(const Parameters& parameters, const Progress& progress = {},
      const std::optional<std::filesystem::path>& checkpoint = {});

struct AuditOptions {
    Progress progress{};
    /// A folder for finished work, so that the same call can go on after a stop. A setup's folder
    /// is refused, because the audit would repeat any wrong prime in it.
    /// Warning: what the folder holds is trusted, so use only one of your own.
    std::optional<std::filesystem::path> checkpoint{};
    Searcher searcher{};
};

/// Shows what the full `audit` shows, unless the proof's maker has the factors of N. Nearly all
/// its work is the search for each period's prime, which divides among threads and searchers.
///
/// Errors: `unsound` if the parameters or the proof are wrong; `invalid_argument` if the proof is
/// for other parameters; `storage` and `malformed` for the checkpoint; `internal` if the search
/// fails a spot check.
FSIG_API void audit_with_proof(const Parameters& parameters, const SetupProof& proof,
                               const AuditOptions& options = {});

}  // namespace fsig
