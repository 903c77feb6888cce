#pragma once

#include "sequencer/engine/index_set.hpp"
#include "sequencer/parameters/domain.hpp"

namespace fsig::detail {

/// A *chain* is a public value that is being raised to the prime of each index in `left`. Without
/// the factors of N, those exponentiations can only be done one after another.
struct Chain {
    LimbSpan value;
    IndexSet left;
};

/// A *stride* is the next portion of work: the same number of primes for each unfinished chain, few
/// enough to take well under a second.
struct Stride {
    std::uint64_t length = 0;              ///< primes per chain; 0 if all chains are finished
    std::vector<std::size_t> chains;       ///< the positions of the unfinished chains
    std::vector<PublicInteger> exponents;  ///< for each of those, the product of its primes
};

/// Finds the chains' next primes and takes their indices out of `left`. The values stay the same.
[[nodiscard]] Stride take_stride(const DomainData& domain, std::span<Chain> chains);

/// Raises each chain to its primes of the next stride, in parallel on the available SIMD lanes and
/// threads. Returns the stride's length.
std::uint64_t advance_chains(const DomainData& domain, std::span<Chain> chains);

}  // namespace fsig::detail
