#include "bench/timing/race.hpp"

#include <algorithm>

namespace bench {

Timing Timing::of(std::vector<double> times) {
    std::ranges::sort(times);
    return {times.front(), (times[(times.size() - 1) / 2] + times[times.size() / 2]) / 2,
            times.back()};
}

std::vector<Timing> race(const std::vector<Entrant>& entrants, unsigned rounds,
                         double stretch_seconds) {
    std::vector<std::vector<double>> samples(entrants.size());
    for (unsigned round = 0; round < rounds; ++round) {
        for (std::size_t i = 0; i < entrants.size(); ++i) {
            if (entrants[i].prepare) entrants[i].prepare();
            const Stopwatch watch;
            double operations = 0;
            double seconds = 0;
            do {
                entrants[i].run();
                operations += entrants[i].operations;
                seconds = watch.seconds();
            } while (seconds < stretch_seconds);
            if (const auto& uncounted = entrants[i].take_uncounted_seconds) seconds -= uncounted();
            samples[i].push_back(seconds / operations);
        }
    }
    std::vector<Timing> timings;
    for (const auto& times : samples) timings.push_back(Timing::of(times));
    return timings;
}

}  // namespace bench
