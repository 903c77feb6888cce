#pragma once

#include <cstdint>
#include <vector>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// The odd primes below `bound`, by the sieve of Eratosthenes.
[[nodiscard]] std::vector<std::uint32_t> odd_primes_below(std::uint32_t bound);

/// Trial division of short public numbers by as many small primes as are worth trying at that size.
class SmallFactors {
public:
    /// For numbers of 12 to `max_tested_bits` bits. Each size's table is made once and never freed,
    /// since a keyring may hold thousands of keys that need the same one.
    [[nodiscard]] static const SmallFactors& for_size(unsigned bits);

    /// Takes up to 32 numbers, packed one after another. Bit i of the result is set if number i has
    /// no small factor.
    [[nodiscard]] std::uint32_t survivors_var(LimbView numbers) const {
        return current_backend().trial_divide_var(numbers.data(), limbs_, numbers.size() / limbs_,
                                                  table_.data(), blocks_);
    }

private:
    explicit SmallFactors(unsigned bits);

    std::size_t limbs_;
    std::size_t blocks_;
    std::vector<std::uint32_t> table_;
};

}  // namespace fsig::detail
