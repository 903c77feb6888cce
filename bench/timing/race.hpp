#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace bench {

/// One competitor in a `race`: one way of doing the operation that is being timed.
struct Entrant {
    /// Runs at the start of each round, and is not timed.
    std::function<void()> prepare;
    std::function<void()> run;
    /// How many operations one `run` does.
    double operations = 1;
    /// Returns the seconds that `run` has spent on unrelated work since the last call of this
    /// function. They are subtracted from the measurement.
    std::function<double()> take_uncounted_seconds{};
};

/// Seconds for one operation, over the rounds of a race.
struct Timing {
    double least;
    double median;
    double most;

    /// `times` must not be empty.
    [[nodiscard]] static Timing of(std::vector<double> times);
};

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

private:
    using Clock = std::chrono::steady_clock;
    Clock::time_point start_ = Clock::now();
};

[[nodiscard]] double seconds_for(const auto& action) {
    const Stopwatch watch;
    action();
    return watch.seconds();
}

/// Times the entrants in turn, round after round, so that a change in the machine's speed affects
/// them all equally. In each round an entrant runs for at least `stretch_seconds`.
[[nodiscard]] std::vector<Timing> race(const std::vector<Entrant>& entrants, unsigned rounds,
                                       double stretch_seconds);

}  // namespace bench
