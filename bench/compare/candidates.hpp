#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/projection.hpp"

/// Ranks the schemes for `fsig-bench advise`: which of them suit a workload (a `Job`), and what
/// each would cost. metrics.hpp defines R1, R2*, M3 and M3*.
namespace bench {

struct Job {
    double verifications;    ///< per signature (R1)
    double signatures;       ///< per update (R2*)
    std::uint64_t needed;    ///< periods that a key must have
    std::uint64_t expected;  ///< periods that it will probably use
    std::optional<std::uint64_t> most_signature_bytes{};
    std::optional<double> most_update_seconds{};
    bool post_quantum = false;
    bool no_trusted_setup = false;
    bool cached = false;  ///< verifiers remember certificates and tables
};

struct Candidate {
    std::string name;
    /// For an HW scheme, how many periods its setup must have.
    std::optional<fsig::PeriodCount> setup_periods{};
    /// Why the scheme does not suit the job. If this is empty, the fields below are filled in.
    std::string objection{};
    Projection costs{};
    /// The metric M3*: the signer's and verifiers' total seconds, per verification.
    double seconds = 0;
};

struct Ranking {
    std::vector<Candidate> candidates;  ///< the cheapest first, and then the unsuitable ones
    /// The cheapest signature with no forward security, and its M3.
    std::string plain_name;
    double plain_seconds;
};

/// Measures and ranks the usual candidates, and also the schemes named in `more`.
[[nodiscard]] Ranking rank(const Job& job, const std::vector<std::string>& more,
                           const Common& common);

}  // namespace bench
