#include "sequencer/setup/fold.hpp"

#include <gmp.h>

#include <vector>

#include "src/arith/integer.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/secret/declassify.hpp"
#include "src/secret/random.hpp"

namespace fsig::detail {
namespace {

Modulus product_modulus(LimbView a, LimbView b, std::size_t bits, Secrecy secrecy) {
    Numbers product(1, a.size() + b.size(), Secrecy::secret);
    multiply(product[0], a, b);
    if (secrecy == Secrecy::open) declassify(product[0]);  // N
    return {product[0], bits, secrecy};
}

Modulus order_of_squares(LimbView p, LimbView q, std::size_t prime_bits, Fold::Check check) {
    Numbers halves(2, p.size(), Secrecy::secret);
    mpn_rshift(halves[0].data(), p.data(), std::ssize(p), 1);
    mpn_rshift(halves[1].data(), q.data(), std::ssize(q), 1);
    Modulus order = product_modulus(halves[0], halves[1], 2 * prime_bits - 2, Secrecy::secret);
    if (check == Fold::Check::no) return order;
    // The order is at least 9/16 of 2^bits, so the product is exactly one limb longer.
    return product_modulus(order.value(), {&check_prime, 1}, order.bits() + 64, Secrecy::secret);
}

}  // namespace

Fold::Fold(LimbView p, LimbView q, std::size_t prime_bits, unsigned levels, Check check)
    : Fold(product_modulus(p, q, 2 * prime_bits, Secrecy::open),
           order_of_squares(p, q, prime_bits, check), levels) {}

Fold::Fold(Modulus modulus, Modulus order, std::size_t levels)
    : modulus_(std::move(modulus)), products_(std::move(order), levels) {}

Fold Fold::afresh() const {
    return {{modulus_.value(), modulus_.bits(), Secrecy::open},
            {order().value(), order().bits(), Secrecy::secret},
            products_.levels()};
}

std::optional<unsigned> Fold::first_difference(const Fold& other) const {
    const Numbers ours = products_.own();
    const Numbers theirs = other.products_.own();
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

Numbers Fold::blocks(LimbView g) const {
    const Numbers exponents = block_exponents();
    Numbers blocks = modulus_.residues(exponents.size(), Secrecy::open);
    secret_powers(modulus_, blocks.spans(), std::vector(exponents.size(), g), exponents.views(),
                  order().bits());
    declassify(blocks.raw_bytes());  // Anyone could compute these from g, given time.
    return blocks;
}

}  // namespace fsig::detail
