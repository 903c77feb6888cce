#pragma once

#include <chrono>
#include <string>
#include <vector>

/// Measures times, and tells the ones that can be trusted from the ones that are noise.
namespace bench {

/// The name of the CPU, which every report of times gives.
[[nodiscard]] std::string cpu_name();

/// One measurement, or the sum of several.
struct Sample {
    double seconds = 0;
    /// How much of `seconds` this process spent without a CPU. With several threads this is an
    /// underestimate, because one thread's CPU time hides another's loss.
    double lost_seconds = 0;

    /// Whether something else on the machine made the measurement more than a tenth too long.
    [[nodiscard]] bool disturbed() const { return lost_seconds > 0.1 * (seconds - lost_seconds); }

    [[nodiscard]] Sample divided_by(double count) const {
        return {seconds / count, lost_seconds / count};
    }
    friend Sample operator+(const Sample& a, const Sample& b) {
        return {a.seconds + b.seconds, a.lost_seconds + b.lost_seconds};
    }
};

/// The seconds for one operation, over repeated measurements.
struct Timing {
    double least;
    double median;
    double most;
    /// The median is not to be trusted, so more measurements are needed.
    bool noisy = false;

    /// Leaves out the disturbed samples, unless all are. The result is noisy if that leaves none,
    /// or only one of several, or if the samples around the median differ by more than a quarter.
    /// `samples` must not be empty.
    [[nodiscard]] static Timing of(const std::vector<Sample>& samples);
};

/// How many more times to measure something that is noisy.
inline constexpr unsigned most_repeats = 6;

class Stopwatch {
public:
    [[nodiscard]] double seconds() const {
        return std::chrono::duration<double>(Clock::now() - start_).count();
    }

    /// The time so far. Work that waits for a disk or another process counts as disturbed.
    [[nodiscard]] Sample sample() const;

private:
    using Clock = std::chrono::steady_clock;

    [[nodiscard]] static double cpu_seconds();

    // Reading the CPU's clock takes a system call, so it comes outside the time that is measured.
    double cpu_start_ = cpu_seconds();
    Clock::time_point start_ = Clock::now();
};

[[nodiscard]] Sample sample_of(const auto& action) {
    const Stopwatch watch;
    action();
    return watch.sample();
}

[[nodiscard]] double seconds_for(const auto& action) {
    return sample_of(action).seconds;
}

}  // namespace bench
