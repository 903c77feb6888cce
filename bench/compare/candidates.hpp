#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/projection.hpp"

/// Which schemes could do a job, and what each would cost.
namespace bench {

struct Job {
    double verifications;    ///< R1
    double signatures;       ///< R2*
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
    /// For an HW scheme, what its setup must have.
    std::optional<fsig::PeriodCount> setup_periods{};
    /// Why it won't do. If this is empty, the rest is filled in.
    std::string objection{};
    Projection costs{};
    /// M3*: the seconds of everyone's work, for each verification.
    double seconds = 0;
};

struct Ranking {
    std::vector<Candidate> candidates;  ///< the cheapest first, and then those that won't do
    /// The cheapest signature with no forward security, and its M3.
    std::string plain_name;
    double plain_seconds;
};

/// Measures the usual candidates, and `more`.
[[nodiscard]] Ranking rank(const Job& job, const std::vector<std::string>& more,
                           const Common& common);

}  // namespace bench
