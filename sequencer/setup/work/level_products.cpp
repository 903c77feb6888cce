#include "sequencer/setup/work/level_products.hpp"

#include <algorithm>

#include "src/arith/lanes.hpp"
#include "src/arith/powers.hpp"

namespace fsig::detail {

LevelProducts::LevelProducts(Modulus modulus, std::size_t levels)
    : modulus_(std::move(modulus)),
      products_(modulus_.residues(levels, Secrecy::secret)),
      packs_(levels) {
    for (const LimbSpan product : products_.spans()) product[0] = 1;
}

// The public primes are first multiplied into *packs*: numbers just shorter than the modulus.
// Converting a pack to Montgomery form would cost as much as multiplying it in. So packs are not
// converted, and each leaves a factor of 1/R in the product. `own` cancels all those factors at
// once.
void LevelProducts::absorb(unsigned level, const Numbers& primes) {
    // No prime is longer than the number that has the bits of them all.
    Numbers all(1, primes.width(), Secrecy::open);
    all[0][0] = 1;
    for (std::size_t limb = 0; limb < primes.width(); ++limb) {
        Limb bits = 0;
        for (std::size_t i = 0; i < primes.size(); ++i) bits |= primes[i][limb];
        all[0][limb] |= bits;
    }
    const std::size_t prime_bits = bit_length_var(all[0]);
    const Arithmetic& arithmetic = modulus_.arithmetic();
    Lanes lanes(modulus_, arithmetic.wide->lanes);
    Numbers product = lanes.rows(1, Secrecy::secret);
    lanes.enter_one(product[0]);

    const std::size_t per_pack = (modulus_.bits() - 1) / prime_bits;
    const std::size_t per_row = per_pack * lanes.count();
    Numbers rows = lanes.rows(1 + pack_scratch_rows, Secrecy::open);
    Numbers last(per_row, primes.width(), Secrecy::open);  // the last row's primes, and then ones
    std::size_t packs = 0;
    for (std::size_t at = 0; at < primes.size(); at += per_row, packs += lanes.count()) {
        const bool whole = at + per_row <= primes.size();
        for (std::size_t i = 0; !whole && i < per_row; ++i) {
            std::ranges::copy(at + i < primes.size() ? primes[at + i] : LimbView(exponent_one),
                              last[i].begin());
        }
        arithmetic.pack_var(rows[0].data(), whole ? primes[at].data() : last[0].data(),
                            primes.width(), per_pack, prime_bits, rows[1].data());
        lanes.multiply(product[0], product[0], rows[0]);
    }
    Numbers parts = modulus_.residues(lanes.count(), Secrecy::secret);
    PerLane<LimbSpan> results{};
    std::ranges::copy(parts.spans(), results.begin());
    lanes.leave(results, product[0]);
    std::vector<Factor> factors;
    for (const LimbView part : parts.views()) factors.push_back({part, exponent_one});
    product_of_powers(modulus_, parts[0], factors);

    const std::scoped_lock lock(mutex_);
    multiply_mod(modulus_, products_[level - 1], products_[level - 1], parts[0]);
    packs_[level - 1] += packs;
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
