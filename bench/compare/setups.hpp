#pragma once

#include <optional>

#include "bench/compare/lifetime.hpp"

/// HW parameters for the benchmark, and what it costs to make them.
namespace bench {

struct TimedSetup {
    fsig::Parameters parameters;
    double seconds;
    /// What each further period would add. The rest is the random search for safe primes.
    double seconds_per_period;
};

/// Nothing if it takes longer than `most_seconds`.
[[nodiscard]] std::optional<TimedSetup> timed_setup(const fsig::Profile& profile,
                                                    fsig::PeriodCount periods, double most_seconds,
                                                    const fsig::Progress& progress);

/// Parameters with every value of the right size, but unrelated to each other, on a modulus that is
/// any odd number. Keys from them cost exactly what real ones do, and sign well in period 0.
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

/// The exponents of T in HW's figures.
inline constexpr std::array<unsigned, 6> hw_exponents{12, 16, 20, 24, 28, 32};

/// The seconds for a setup at each of those. Those that would take over
/// `most_seconds` are extrapolated from the last that did not.
[[nodiscard]] std::vector<Figure> setup_seconds(const fsig::Profile& profile, double most_seconds,
                                                const fsig::Progress& progress);

}  // namespace bench
