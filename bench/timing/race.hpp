#pragma once

#include <functional>
#include <vector>

#include "bench/timing/timing.hpp"

namespace bench {

/// One competitor in a `race`: one way of doing the operation that is being timed.
struct Entrant {
    std::function<void()> run;
    /// How many operations one `run` does.
    double operations = 1;
    /// Runs at the start of each round, and is not timed.
    std::function<void()> prepare{};
    /// Returns the seconds that `run` has spent on unrelated work since the last call of this
    /// function. They are subtracted from the measurement.
    std::function<double()> take_uncounted_seconds{};
};

enum class Noise {
    ignore,        ///< for work that waits for a disk or another process, or whose rounds are fixed
    measure_again  ///< a noisy entrant runs up to `most_repeats` more rounds
};

/// Times the entrants in turn, round after round, so that a change in the machine's speed affects
/// them all equally. In each round an entrant runs for at least `stretch_seconds`.
[[nodiscard]] std::vector<Timing> race(const std::vector<Entrant>& entrants, unsigned rounds,
                                       double stretch_seconds, Noise noise = Noise::ignore);

}  // namespace bench
