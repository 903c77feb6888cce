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
    /// For an HW scheme, how many periods its setup must have.
    std::optional<fsig::PeriodCount> setup_periods{};
    Projection costs{};
    /// The metric M3*: the signer's and verifiers' total seconds, per verification.
    double seconds = 0;
};

struct Ranking {
    std::vector<Candidate> suitable;  ///< the cheapest first
    /// The name of each other scheme, and why it does not suit the job.
    std::vector<std::pair<std::string, std::string>> excluded;
    /// The cheapest signature with no forward security, and its M3.
    std::string plain_name;
    double plain_seconds = std::numeric_limits<double>::infinity();
};

/// Measures the usual candidates and the schemes that `command` names, and ranks those that are
/// within its limits.
[[nodiscard]] Ranking rank(const Job& job, const Advice& command, const Common& common);

}  // namespace bench
