#pragma once

#include <string>

namespace bench {

[[nodiscard]] std::string cpu_name();

}  // namespace bench
