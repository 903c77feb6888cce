#pragma once

#include "fsig/prime_hash.hpp"
#include "sequencer/engine/state.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"

namespace fsig::detail {

/// The hash to primes, in the form in which the sequencer asks for its exponents.
[[nodiscard]] inline Exponents prime_exponents(const PrimeHash& hash) {
    return [hash](std::span<const std::uint64_t> indices) {
        const Numbers primes = inside(hash).primes_var(indices);
        std::vector<PublicInteger> exponents;
        exponents.reserve(primes.size());
        for (const LimbView prime : primes.views()) exponents.push_back(integer_from_var(prime));
        return exponents;
    };
}

}  // namespace fsig::detail
