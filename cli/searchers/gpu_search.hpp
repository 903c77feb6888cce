#pragma once

#include <memory>

#include "cli/searchers/gpu_stages.hpp"
#include "fsig/setup.hpp"

namespace gpu {

inline constexpr unsigned max_prime_bits = 128;

/// Makes a searcher that finds a setup's primes on `device`, and leaves the CPU's cores free for
/// the fold, which multiplies the primes together. It fails with `unsupported` for primes of more
/// than `max_prime_bits`.
[[nodiscard]] fsig::Searcher searcher_on(std::shared_ptr<Device> device);

}  // namespace gpu
