#pragma once

#include <limits>
#include <string>
#include <vector>

#include "bench/timing/race.hpp"
#include "fsig/fsig.hpp"

/// Timing keys through their lives, as Cronin et al. do (their section 3.2).
namespace bench {

/// How a figure was had.
enum class Basis {
    measured,
    shaped,  ///< measured on HW parameters of the right shape, with no whole setup behind them
    extrapolated
};

[[nodiscard]] const char* name_of(Basis basis);

struct Subject {
    std::string label;
    fsig::SchemePtr scheme;
    /// Shaped parameters give good signatures in period 0 only, so all are made there.
    Basis basis = Basis::measured;
};

struct Effort {
    unsigned runs;
    /// How many of a key's periods to live through, if it has so many.
    std::uint64_t walk;
    /// The first run's walk stops after this long, and the others then go as far.
    double walk_seconds = std::numeric_limits<double>::infinity();
};

/// Each timing is in seconds, over the runs, of the mean within a run.
struct Lifetime {
    Subject subject;
    std::uint64_t walked = 0;
    Timing keygen{};
    Timing update{};         ///< 0 for a leaf
    Timing worst_update{};   ///< of the period whose median is the worst
    Timing sign{};           ///< the first in a period, without a single-sign key's update
    Timing verify{};         ///< with a new verifier
    Timing verify_cached{};  ///< with one that has just verified in the same period
    /// The median of each update in turn, from the one into period 1.
    std::vector<double> updates{};
    /// The largest on the walk.
    std::size_t signature_bytes = 0;
    std::size_t secret_key_bytes = 0;
};

/// Each run gives every subject a new key. They take many turns to live their lives, so that a
/// change in the machine's pace falls on them all alike.
[[nodiscard]] std::vector<Lifetime> measure(const std::vector<Subject>& subjects,
                                            const Effort& effort, const fsig::Progress& progress);

/// Roughly how long that takes for one subject.
[[nodiscard]] double seconds_to_measure(const fsig::Scheme& scheme, const Effort& effort);

}  // namespace bench
