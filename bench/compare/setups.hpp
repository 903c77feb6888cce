#pragma once

#include <optional>

#include "bench/compare/lifetime.hpp"

/// Hohenberger-Waters (HW) parameters for the benchmark, and what it costs to make them.
namespace bench {

struct TimedSetup {
    fsig::Parameters parameters;
    double seconds;
    /// The time that each further period would add. The rest of `seconds` is the random search for
    /// safe primes.
    double seconds_per_period;
};

/// Runs and times a setup. Returns nothing if it takes longer than `most_seconds`.
[[nodiscard]] std::optional<TimedSetup> timed_setup(const fsig::Profile& profile,
                                                    fsig::PeriodCount periods, double most_seconds,
                                                    const fsig::Progress& progress);

/// Makes *shaped* parameters, with no setup: every value has the right size, but they are random
/// and unrelated, and the modulus is just an odd number. Keys made from them cost exactly what real
/// ones do, and their signatures verify in period 0.
[[nodiscard]] fsig::Parameters shaped_parameters(const fsig::Profile& profile,
                                                 fsig::PeriodCount periods);

/// The scheme of this name, on shaped parameters if it needs any.
[[nodiscard]] Subject subject_named(const std::string& name, const fsig::Profile& profile = {},
                                    fsig::PeriodCount periods = {});

/// Why ML-DSA can't be used here, if it can't.
[[nodiscard]] std::optional<std::string> ml_dsa_problem();

struct Figure {
    double value;
    Basis basis;
};

/// The HW paper's figures are for T = 2^12, 2^16 and so on periods. These are the exponents.
inline constexpr std::array<unsigned, 6> hw_exponents{12, 16, 20, 24, 28, 32};

/// The seconds for a setup at each of `hw_exponents`. A setup that would take over `most_seconds`
/// is not run, but is extrapolated from the last one that was.
[[nodiscard]] std::vector<Figure> setup_seconds(const fsig::Profile& profile, double most_seconds,
                                                const fsig::Progress& progress);

}  // namespace bench
