#include "src/arith/sieve.hpp"

namespace fsig::detail {
namespace {

/// Small enough that `Sieve::max_limbs` weighted limbs sum to less than 2^127.
constexpr Limb max_product = Limb{1} << 56;

}  // namespace

Sieve::Sieve(std::size_t limbs, std::uint32_t bound) {
    std::vector<bool> composite(bound);
    for (Limb p = 3; p < bound; p += 2) {
        if (composite[p]) continue;
        for (Limb multiple = p * p; multiple < bound; multiple += p) composite[multiple] = true;

        if (groups_.empty() || groups_.back().product > max_product / p) {
            groups_.push_back({1, 1, primes_.size(), primes_.size()});
        }
        primes_.push_back({limb_inverse(p), ~Limb{0} / p});
        Group& group = groups_.back();
        group.product *= p;
        group.product_inverse *= primes_.back().inverse;
        ++group.end_prime;
    }
    for (const Group& group : groups_) {
        unsigned __int128 weight = 1;
        for (std::size_t i = 0; i < limbs; ++i) {
            weight = (weight << 64) % group.product;
            weights_.push_back(static_cast<Limb>(weight));
        }
    }
}

}  // namespace fsig::detail
