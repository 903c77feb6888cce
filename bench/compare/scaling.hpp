#pragma once

#include "bench/compare/output.hpp"

namespace bench {

/// How each family's costs grow with its periods: an object for each family and each T from 2^12 to
/// 2^32. `setup` is a measured one, from which a quick run extrapolates the others.
[[nodiscard]] Json measure_scaling(const Common& common, const std::optional<TimedSetup>& setup);

/// Roughly, when it is not quick.
inline constexpr double scaling_seconds = 80;

}  // namespace bench
