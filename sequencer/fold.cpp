#include "sequencer/fold.hpp"

#include <gmp.h>

#include <vector>

#include "src/arith/integer.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/declassify.hpp"
#include "src/random.hpp"

namespace fsig::detail {
namespace {

Modulus product_modulus(LimbView a, LimbView b, std::size_t bits, Secrecy secrecy) {
    Numbers product(1, a.size() + b.size(), Secrecy::secret);
    multiply(product[0], a, b);
    if (secrecy == Secrecy::open) declassify(product[0]);  // N
    return {product[0], bits, secrecy};
}

Modulus order_of_squares(LimbView p, LimbView q, std::size_t prime_bits) {
    Numbers halves(2, p.size(), Secrecy::secret);
    mpn_rshift(halves[0].data(), p.data(), std::ssize(p), 1);
    mpn_rshift(halves[1].data(), q.data(), std::ssize(q), 1);
    return product_modulus(halves[0], halves[1], 2 * prime_bits - 2, Secrecy::secret);
}

/// Multiplies the public primes together into numbers of at most `bits` bits.
std::vector<PublicInteger> pack_var(const Numbers& primes, std::size_t bits) {
    std::vector<PublicInteger> packs;
    std::size_t room = 0;
    for (const LimbView prime : primes.views()) {
        const std::size_t length = bit_length_var(prime);
        if (length > room) {
            mpz_realloc2(packs.emplace_back(1).get_mpz_t(), bits + 128);
            room = bits;
        }
        mpz_t view;
        mpz_mul(packs.back().get_mpz_t(), packs.back().get_mpz_t(),
                mpz_roinit_n(view, prime.data(), std::ssize(prime)));
        room -= length;
    }
    return packs;
}

}  // namespace

Fold::Fold(LimbView p, LimbView q, std::size_t prime_bits, unsigned levels)
    : Fold(product_modulus(p, q, 2 * prime_bits, Secrecy::open), order_of_squares(p, q, prime_bits),
           levels) {}

Fold::Fold(Modulus modulus, Modulus order, std::size_t levels)
    : modulus_(std::move(modulus)),
      order_(std::move(order)),
      products_(order_.residues(levels, Secrecy::secret)),
      packs_(levels) {
    for (const LimbSpan product : products_.spans()) product[0] = 1;
}

Fold Fold::afresh() const {
    return {{modulus_.value(), modulus_.bits(), Secrecy::open},
            {order_.value(), order_.bits(), Secrecy::secret},
            products_.size()};
}

std::optional<unsigned> Fold::first_difference(const Fold& other) const {
    const Numbers ours = products();
    const Numbers theirs = other.products();
    for (unsigned i = 0; i < ours.size(); ++i) {
        // The primes are public, and so is whether two lists of them are the same.
        if (!declassified(equal(ours[i], theirs[i]))) return i + 1;
    }
    return std::nullopt;
}

Numbers Fold::random_generator() const {
    static constexpr std::array<Limb, 1> two{2};
    const PublicInteger n = integer_from_var(modulus_.value());
    Numbers root(1, modulus_.limbs() + 2, Secrecy::secret);
    Numbers g = modulus_.residues(1, Secrecy::open);
    for (;;) {
        fill_random(root.raw_bytes());
        reduce(root[0], modulus_.value());
        powers(modulus_, g, std::array{LimbView(root[0]).first(modulus_.limbs())}, two);
        declassify(g[0]);  // It is published, or else thrown away.
        // A square has order p'q' unless it is 0 or 1 mod p or q.
        const PublicInteger value = integer_from_var(g[0]);
        if (gcd(value * (value - 1), n) == 1) return g;
    }
}

// Taking a pack into Montgomery's form would cost as much as multiplying it in. So each leaves a
// factor of 1/R instead, and `products` makes up for them all at once.
void Fold::absorb(unsigned level, const Numbers& primes) {
    std::vector<PublicInteger> packs = pack_var(primes, order_.bits() - 1);
    Lanes lanes(order_, std::min(packs.size(), order_.arithmetic().wide->lanes));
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
    Numbers parts = order_.residues(lanes.count(), Secrecy::secret);
    PerLane<LimbSpan> results{};
    std::ranges::copy(parts.spans(), results.begin());
    lanes.leave(results, rows[0]);
    std::vector<Factor> factors;
    for (const LimbView part : parts.views()) factors.push_back({part, exponent_one});
    product_of_powers(order_, parts[0], factors);

    const std::scoped_lock lock(mutex_);
    multiply_mod(order_, products_[level - 1], products_[level - 1], parts[0]);
    packs_[level - 1] += packs.size();
}

Numbers Fold::products() const {
    Numbers r = order_.residues(1, Secrecy::secret);
    Lanes lanes(order_, 1);
    Numbers row = lanes.rows(1, Secrecy::secret);
    lanes.load(row[0], {order_.r_squared()});
    lanes.leave({r[0]}, row[0]);

    std::vector<Factor> factors;
    for (std::size_t i = 0; i < packs_.size(); ++i)
        factors.insert(factors.end(), {{products_[i], exponent_one}, {r[0], {&packs_[i], 1}}});
    Numbers products = order_.residues(packs_.size(), Secrecy::secret);
    products_of_powers(order_, products.spans(), factors);
    return products;
}

Numbers Fold::blocks(LimbView g) const {
    const Numbers each = products();
    const std::size_t levels = products_.size();
    std::vector<Factor> others;
    for (std::size_t level = 0; level < levels; ++level) {
        for (std::size_t other = 0; other < levels; ++other) {
            if (other != level) others.push_back({each[other], exponent_one});
        }
    }
    Numbers exponents = order_.residues(levels, Secrecy::secret);
    products_of_powers(order_, exponents.spans(), others);

    Numbers blocks = modulus_.residues(levels, Secrecy::open);
    secret_powers(modulus_, blocks.spans(), std::vector(levels, g), exponents.views(),
                  order_.bits());
    declassify(blocks.raw_bytes());  // Anyone could compute these from g, given time.
    return blocks;
}

}  // namespace fsig::detail
