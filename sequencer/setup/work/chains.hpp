#pragma once

#include "sequencer/engine/index_set.hpp"
#include "sequencer/parameters/domain.hpp"

namespace fsig::detail {

/// A public value on its way through the primes of some indices. With no trapdoor there is no way
/// but one after another.
struct Chain {
    LimbSpan value;
    IndexSet left;
};

/// Equally many primes for each unfinished chain: as many as take well under a second.
struct Stride {
    std::uint64_t length = 0;              ///< 0 if all were finished
    std::vector<std::size_t> chains;       ///< which of them take part
    std::vector<PublicInteger> exponents;  ///< for each of those, the product of its primes
};

/// Finds the chains' next primes and takes their indices out of `left`. The values stay the same.
[[nodiscard]] Stride take_stride(const DomainData& domain, std::span<Chain> chains);

/// Raises the chains to their next stride, side by side on the lanes and threads at hand. Returns
/// its length.
std::uint64_t advance_chains(const DomainData& domain, std::span<Chain> chains);

}  // namespace fsig::detail
