#include "bench/timing/describe.hpp"

#include <fstream>

namespace bench {

std::string cpu_name() {
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) return line.substr(line.find(':') + 2);
    }
    return "an unknown CPU";
}

}  // namespace bench
