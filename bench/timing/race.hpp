#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace bench {

/// One way of doing an operation.
struct Entrant {
    /// Runs before each timed stretch, off the clock.
    std::function<void()> prepare;
    std::function<void()> run;
    /// How many operations one `run` does.
    double operations = 1;
    /// Gives the time that `run` has spent on something else since the last call, to leave out.
    std::function<double()> take_uncounted_seconds{};
};

/// Seconds for one operation, over the rounds of a race.
struct Timing {
    double least;
    double median;
    double most;

    /// Of at least one.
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

/// Times the entrants in turn, round after round, so that a change in the machine's pace falls on
/// them all alike. In each round an entrant runs for at least `stretch_seconds`.
[[nodiscard]] std::vector<Timing> race(const std::vector<Entrant>& entrants, unsigned rounds,
                                       double stretch_seconds);

}  // namespace bench
