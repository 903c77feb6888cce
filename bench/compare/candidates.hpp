#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compare/commands.hpp"
#include "bench/compare/projection.hpp"

/// Ranks the schemes for `fsig-bench advise`: which of them suit a workload (a `Job`), and what
/// each would cost. metrics.hpp defines M3 and M3*.
namespace bench {

struct Candidate {
    std::string name;
    /// For an HW scheme, the sizes of its setup and how many periods that must have.
    fsig::Profile profile{};
    std::optional<fsig::PeriodCount> setup_periods{};
    Projection costs{};
    /// The metric M3*: the signer's and verifiers' total seconds, per verification.
    double seconds = 0;
    double setup_seconds = 0;  ///< of a private setup
    bool single_sign = false;
    bool caches = false;  ///< whether its updates rely on what an open key has in memory
    /// Whether its cost is so near the least that another run could reverse the two.
    bool tied = false;

    /// Whether it has a 2048-bit modulus, and so less security than the others.
    [[nodiscard]] bool is_weaker() const;
    /// Its name, with its profile unless that is the default.
    [[nodiscard]] std::string label() const;
};

/// Costs up to this many times the least count as tied with it.
inline constexpr double tie_ratio = 1.15;

struct Ranking {
    std::vector<Candidate> suitable;  ///< those that are tied, the stronger and then the shorter
                                      ///< first; then the rest by cost
    /// Each other scheme, and why it does not suit the job.
    std::vector<std::pair<Candidate, std::string>> excluded;
    /// The cheapest signature with no forward security, and its M3.
    std::string plain_name;
    double plain_seconds = std::numeric_limits<double>::infinity();
};

/// Measures the usual candidates and the schemes that `command` names, and ranks those that are
/// within its limits.
[[nodiscard]] Ranking rank(const Job& job, const Advice& command, const Common& common);

}  // namespace bench
