#include "sequencer/setup/work/level_products.hpp"

#include "src/arith/integer.hpp"
#include "src/arith/powers.hpp"

namespace fsig::detail {
namespace {

/// Multiplies the public primes together into *packs*: numbers of at most `bits` bits.
std::vector<PublicInteger> pack_var(const Numbers& primes, std::size_t bits) {
    std::vector<PublicInteger> packs;
    std::size_t room = 0;
    for (const LimbView prime : primes.views()) {
        const std::size_t length = bit_length_var(prime);
        if (length > room) {
            mpz_realloc2(packs.emplace_back(1).get_mpz_t(), bits + 128);
            room = bits;
        }
        multiply_var(packs.back(), prime);
        room -= length;
    }
    return packs;
}

}  // namespace

LevelProducts::LevelProducts(Modulus modulus, std::size_t levels)
    : modulus_(std::move(modulus)),
      products_(modulus_.residues(levels, Secrecy::secret)),
      packs_(levels) {
    for (const LimbSpan product : products_.spans()) product[0] = 1;
}

// Converting a pack to Montgomery form would cost as much as multiplying it in. So packs are not
// converted, and each leaves a factor of 1/R in the product. `own` cancels all those factors at
// once.
void LevelProducts::absorb(unsigned level, const Numbers& primes) {
    std::vector<PublicInteger> packs = pack_var(primes, modulus_.bits() - 1);
    Lanes lanes(modulus_, std::min(packs.size(), modulus_.arithmetic().wide->lanes));
    while (packs.size() % lanes.count() != 0) packs.emplace_back(1);
    Numbers rows = lanes.rows(2, Secrecy::secret);
    lanes.enter_one(rows[0]);
    for (std::size_t at = 0; at < packs.size(); at += lanes.count()) {
        PerLane<LimbView> some{};
        for (std::size_t lane = 0; lane < lanes.count(); ++lane)
            some[lane] = limbs_of(packs[at + lane]);
        lanes.load(rows[1], some);
        lanes.multiply(rows[0], rows[0], rows[1]);
    }
    Numbers parts = modulus_.residues(lanes.count(), Secrecy::secret);
    PerLane<LimbSpan> results{};
    std::ranges::copy(parts.spans(), results.begin());
    lanes.leave(results, rows[0]);
    std::vector<Factor> factors;
    for (const LimbView part : parts.views()) factors.push_back({part, exponent_one});
    product_of_powers(modulus_, parts[0], factors);

    const std::scoped_lock lock(mutex_);
    multiply_mod(modulus_, products_[level - 1], products_[level - 1], parts[0]);
    packs_[level - 1] += packs.size();
}

Numbers LevelProducts::own() const {
    Numbers r = modulus_.residues(1, Secrecy::secret);
    Lanes lanes(modulus_, 1);
    Numbers row = lanes.rows(1, Secrecy::secret);
    lanes.load(row[0], {modulus_.r_squared()});
    lanes.leave({r[0]}, row[0]);

    std::vector<Factor> factors;
    for (std::size_t i = 0; i < packs_.size(); ++i)
        factors.insert(factors.end(), {{products_[i], exponent_one}, {r[0], {&packs_[i], 1}}});
    Numbers products = modulus_.residues(packs_.size(), Secrecy::secret);
    products_of_powers(modulus_, products.spans(), factors);
    return products;
}

Numbers LevelProducts::others() const {
    const Numbers each = own();
    std::vector<Factor> factors;
    for (std::size_t level = 0; level < levels(); ++level) {
        for (std::size_t other = 0; other < levels(); ++other) {
            if (other != level) factors.push_back({each[other], exponent_one});
        }
    }
    Numbers products = modulus_.residues(levels(), Secrecy::secret);
    products_of_powers(modulus_, products.spans(), factors);
    return products;
}

}  // namespace fsig::detail
