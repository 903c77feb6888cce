#pragma once

#include <cstdint>
#include <vector>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Rejects secret prime candidates that have a small factor, without using division. A candidate
/// may have up to 128 limbs.
class SecretSieve {
public:
    enum class Kind { prime, safe_prime };

    SecretSieve(Kind kind, std::size_t limbs, std::uint32_t bound);

    /// Whether p has no odd prime factor below the bound. For `Kind::safe_prime`, (p - 1) / 2 must
    /// have none either. Every p that passes takes the same time.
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

    Limb offset_;  // p minus this must have no small factor either
    std::vector<Prime> primes_;
    std::vector<Group> groups_;
    std::vector<Limb> weights_;  // for each group and limb i, 2^(64 (i + 1)) mod the product
};

}  // namespace fsig::detail
