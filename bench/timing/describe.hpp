#pragma once

#include <string>

namespace bench {

[[nodiscard]] std::string cpu_name();

/// To three figures, with a unit.
[[nodiscard]] std::string duration(double seconds);

}  // namespace bench
