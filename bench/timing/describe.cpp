#include "bench/timing/describe.hpp"

#include <fmt/format.h>

#include <fstream>

namespace bench {

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "an unknown CPU";
}

std::string duration(double seconds) {
    constexpr double day = 86400;
    if (seconds >= 730 * day) return fmt::format("{:.3g} years", seconds / (365.25 * day));
    if (seconds >= day) return fmt::format("{:.3g} days", seconds / day);
    if (seconds >= 3600) return fmt::format("{:.3g} h", seconds / 3600);
    if (seconds >= 600) return fmt::format("{:.3g} min", seconds / 60);
    if (seconds >= 0.9995) return fmt::format("{:.3g} s", seconds);
    if (seconds >= 0.9995e-3) return fmt::format("{:.3g} ms", seconds * 1e3);
    return fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace bench
