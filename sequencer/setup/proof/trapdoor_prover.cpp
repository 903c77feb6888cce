#include "sequencer/setup/proof/trapdoor_prover.hpp"

#include <gmp.h>

#include "src/arith/secret_powers.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

/// The secret modulus l p'q'. Its length in bits must be public, so we use the length of l N / 4.
/// The two numbers agree in nearly all of their top half, so their lengths differ with a chance
/// below 2^-120.
Modulus challenge_times_order(const Claims& claims, const Modulus& order) {
    const LimbView challenge = limbs_of(claims.challenge());
    Numbers product(1, order.limbs() + challenge.size(), Secrecy::secret);
    multiply(product[0], order.value(), challenge);
    const PublicInteger near =
        claims.challenge() * integer_from_var(claims.domain().modulus().value()) / 4;
    return {product[0], bit_length_var(limbs_of(near)), Secrecy::secret};
}

}  // namespace

TrapdoorProver::TrapdoorProver(const Claims& claims, const Modulus& order)
    : claims_(claims),
      order_bits_(order.bits()),
      products_(challenge_times_order(claims, order), claims.levels()),
      remainders_(claims) {}

void TrapdoorProver::absorb(unsigned level, const Numbers& primes) {
    products_.absorb(level, primes);
    remainders_.absorb(level, primes);
}

Numbers TrapdoorProver::quotients() const {
    const LimbView l_order = products_.modulus().value();  // l p'q'
    const LimbView divisor = limbs_of(claims_.divisor());
    const Numbers own = products_.own();
    const Numbers others = products_.others();

    Numbers x(1, l_order.size() + 1, Secrecy::secret);
    Numbers exponents(claims_.count(), x.width() - divisor.size() + 1, Secrecy::secret);
    std::vector<LimbView> bases;
    for (std::size_t claim = 0; claim < claims_.count(); ++claim) {
        const LimbView residue = claim < own.size() ? own[claim] : others[own.size() - 1];
        // E is odd, so X is whichever of the residue and residue + l p'q' is odd.
        x[0].back() = mpn_cnd_add_n(~residue[0] & 1, x[0].data(), residue.data(), l_order.data(),
                                    std::ssize(l_order));
        divide(exponents[claim], x[0], divisor);
        bases.push_back(claims_.base(claim));
    }

    // Every base is a square, so floor(X / 2l), which is floor(E / 2l) mod p'q', gives the same Q.
    const Modulus& modulus = claims_.domain().modulus();
    Numbers quotients = modulus.residues(claims_.count(), Secrecy::open);
    secret_powers(modulus, quotients.spans(), bases, exponents.views(), order_bits_);
    declassify(quotients.raw_bytes());  // Anyone could compute these from the bases, given time.
    return quotients;
}

SetupProof TrapdoorProver::proof() const {
    return claims_.checked_proof({quotients(), remainders_.of_claims()});
}

}  // namespace fsig::detail
