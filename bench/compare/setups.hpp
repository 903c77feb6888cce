#pragma once

#include <optional>

#include "bench/compare/lifetime.hpp"

/// Hohenberger-Waters (HW) parameters for the benchmark, and what it costs to make them. An
/// Itkis-Reyzin keygen does the same kind of work as a setup, so it is here too.
namespace bench {

struct TimedSetup {
    fsig::Parameters parameters;
    Sample whole;
    /// The part of the time that went on the random search for safe primes.
    double search_seconds;
    /// The time that each further period would add.
    double seconds_per_period;
};

/// Runs and times a setup. Returns nothing if it takes longer than `most_seconds`.
[[nodiscard]] std::optional<TimedSetup> timed_setup(const fsig::Profile& profile,
                                                    fsig::PeriodCount periods, double most_seconds);

/// A setup that is quick to run, but long enough to extrapolate from.
[[nodiscard]] TimedSetup small_setup(const fsig::Profile& profile);

/// Extrapolates from one setup to another of the same profile.
[[nodiscard]] Figure setup_time(const TimedSetup& setup, fsig::PeriodCount periods);

/// Makes *shaped* parameters, with no setup: every value has the right size, but they are random
/// and unrelated, and the modulus is just an odd number. Keys made from them cost exactly what real
/// ones do, and their signatures verify in period 0.
[[nodiscard]] fsig::Parameters shaped_parameters(const fsig::Profile& profile,
                                                 fsig::PeriodCount periods);

/// The scheme of this name, on shaped parameters if it needs any.
[[nodiscard]] Subject subject_named(const std::string& name, const fsig::Profile& profile = {},
                                    fsig::PeriodCount periods = {});

/// itkis-reyzin(depth), with a keygen that skips its two slow steps, so that its keys are shaped in
/// the same way.
[[nodiscard]] Subject shaped_itkis_reyzin(const fsig::Profile& profile, unsigned depth);

/// Why ML-DSA can't be used here, if it can't.
[[nodiscard]] std::optional<std::string> ml_dsa_problem();

/// The HW paper's figures are for T = 2^12, 2^16 and so on periods. These are the exponents.
inline constexpr std::array<unsigned, 6> hw_exponents{12, 16, 20, 24, 28, 32};

struct SetupTimes {
    /// The mean time of the searches for safe primes. It does not depend on T, and varies a lot.
    double search_seconds;
    /// For each of `hw_exponents`, a whole setup whose search takes that mean time.
    std::vector<Figure> whole;
};

/// Times a setup at each of `hw_exponents`. One that would take over `most_seconds` is not run, but
/// is extrapolated from the last one that was.
[[nodiscard]] SetupTimes setup_times(const fsig::Profile& profile, double most_seconds);

/// Extrapolates them all from one setup.
[[nodiscard]] SetupTimes setup_times(const TimedSetup& setup);

/// For each of `hw_exponents`, the seconds of the steps that `shaped_itkis_reyzin` skips. Its
/// search for safe primes is the same as a setup's, and is taken from `setups`. `most_seconds` is
/// as above.
[[nodiscard]] std::vector<Figure> itkis_reyzin_trapdoor_times(const fsig::Profile& profile,
                                                              const SetupTimes& setups,
                                                              double most_seconds);

}  // namespace bench
