#include "src/arith/secret_sieve.hpp"

#include "src/arith/small_factors.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

using Wide = unsigned __int128;

/// Small enough that 128 weighted limbs sum to less than 2^127.
constexpr Limb max_product = Limb{1} << 56;

}  // namespace

SecretSieve::SecretSieve(Kind kind, std::size_t limbs, std::uint32_t bound)
    : offset_(kind == Kind::safe_prime ? 1 : 0) {
    for (const Limb p : odd_primes_below(bound)) {
        if (groups_.empty() || groups_.back().product > max_product / p) {
            groups_.push_back({1, 1, 0});
        }
        primes_.push_back({limb_inverse(p), ~Limb{0} / p});
        Group& group = groups_.back();
        group.product *= p;
        group.product_inverse *= primes_.back().inverse;
        ++group.primes;
    }
    for (const Group& group : groups_) {
        Wide weight = 1;
        for (std::size_t i = 0; i < limbs; ++i) {
            weight = (weight << 64) % group.product;
            weights_.push_back(static_cast<Limb>(weight));
        }
    }
}

bool SecretSieve::passes(LimbView p) const {
    auto weight = weights_.begin();
    auto prime = primes_.begin();
    for (const Group& group : groups_) {
        // One Montgomery step takes the weighted sum to a positive limb that is p mod the product.
        Wide sum = 0;
        for (const Limb limb : p) sum += Wide{limb} * *weight++;
        const Limb q = static_cast<Limb>(sum) * group.product_inverse;
        const Limb rest = static_cast<Limb>(sum >> 64) + group.product -
                          static_cast<Limb>(Wide{q} * group.product >> 64);

        // Dividing by a prime mod 2^64 maps its multiples, and only those, to 0..max_quotient.
        Limb divisors = 0;
        for (std::size_t i = 0; i < group.primes; ++i, ++prime) {
            divisors += static_cast<Limb>(rest * prime->inverse <= prime->max_quotient);
            divisors += static_cast<Limb>((rest - offset_) * prime->inverse <= prime->max_quotient);
        }
        // This branch is safe, because a candidate that fails is thrown away.
        if (declassified(divisors != 0)) return false;
    }
    return true;
}

}  // namespace fsig::detail
