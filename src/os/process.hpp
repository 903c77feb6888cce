#pragma once

#include <cstdint>

namespace fsig::detail {

/// A number that differs between this process and any that is forked from it.
[[nodiscard]] std::uint64_t this_process();

}  // namespace fsig::detail
