#pragma once

#include <cstdint>
#include <vector>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Sifts secret candidates for a safe prime, of up to 128 limbs, without dividing.
class SafePrimeSieve {
public:
    SafePrimeSieve(std::size_t limbs, std::uint32_t bound);

    /// Whether no odd prime below the bound divides p or (p - 1) / 2. Every p that passes takes
    /// the same time.
    [[nodiscard]] bool passes(LimbView p) const;

private:
    struct Prime {
        Limb inverse;
        Limb max_quotient;
    };
    /// A run of primes whose product fits in a limb, and so takes one pass over a candidate.
    struct Group {
        Limb product;
        Limb product_inverse;
        std::size_t primes;
    };

    std::vector<Prime> primes_;
    std::vector<Group> groups_;
    std::vector<Limb> weights_;  // for each group and limb i, 2^(64 (i + 1)) mod the product
};

}  // namespace fsig::detail
