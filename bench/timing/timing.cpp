#include "bench/timing/timing.hpp"

#include <algorithm>
#include <cmath>
#include <ctime>
#include <fstream>

namespace bench {

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "an unknown CPU";
}

Timing Timing::of(const std::vector<Sample>& samples) {
    const bool all_disturbed = std::ranges::all_of(samples, &Sample::disturbed);
    std::vector<double> times;
    for (const Sample& sample : samples) {
        if (all_disturbed || !sample.disturbed()) times.push_back(sample.seconds);
    }
    std::ranges::sort(times);
    const std::size_t last = times.size() - 1;

    // The rank of the true median among n samples has a standard deviation of sqrt(n) / 2. So the
    // samples that far from the middle show how well the median is known.
    const auto count = static_cast<double>(times.size());
    const auto low = static_cast<std::size_t>(std::max(0.0, (count - std::sqrt(count)) / 2));
    const bool unconfirmed = all_disturbed || (times.size() == 1 && samples.size() > 1);
    return {times.front(), (times[last / 2] + times[last - last / 2]) / 2, times.back(),
            unconfirmed || times[last - low] > 1.25 * times[low]};
}

double Stopwatch::cpu_seconds() {
    timespec now{};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

Sample Stopwatch::sample() const {
    const double elapsed = seconds();
    return {elapsed, std::max(0.0, elapsed - (cpu_seconds() - cpu_start_))};
}

}  // namespace bench
