#pragma once

#include <cstdint>
#include <span>

#include "fsig/secret.hpp"

namespace fsig::detail {

/// Fills `out` from the system's generator. Nothing is kept between calls, so a fork or a
/// snapshot repeats nothing.
void fill_random(std::span<std::uint8_t> out);

[[nodiscard]] SecretBuffer random_secret(std::size_t size_bytes);

/// Uniform in [0, bound).
[[nodiscard]] std::uint32_t random_below(std::uint32_t bound);

}  // namespace fsig::detail
