#include "bench/race.hpp"

#include <algorithm>
#include <chrono>

namespace bench {

std::vector<Timing> race(const std::vector<Entrant>& entrants, unsigned rounds,
                         double stretch_seconds) {
    using Clock = std::chrono::steady_clock;
    std::vector<std::vector<double>> samples(entrants.size());
    for (unsigned round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < entrants.size(); ++i) {
            if (entrants[i].prepare) entrants[i].prepare();
            const auto start = Clock::now();
            double operations = 0;
            double seconds = 0;
            do {
                entrants[i].run();
                operations += entrants[i].operations;
                seconds = std::chrono::duration<double>(Clock::now() - start).count();
            } while (seconds < stretch_seconds);
            samples[i].push_back(seconds / operations);
        }
    }
    std::vector<Timing> timings;
    for (auto& times : samples) {
        std::ranges::sort(times);
        const double median = (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2;
        timings.push_back({times.front(), median, times.back()});
    }
    return timings;
}

}  // namespace bench
