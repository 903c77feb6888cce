#include "sequencer/setup/proof/trapdoor_prover.hpp"

#include <algorithm>

#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

/// A copy of `number`, reduced by `modulus`.
Numbers residue_of(LimbView number, LimbView modulus) {
    Numbers work(1, std::max(number.size(), modulus.size()), Secrecy::secret);
    std::ranges::copy(number, work[0].begin());
    reduce(work[0], modulus);
    Numbers residue(1, modulus.size(), Secrecy::secret);
    std::ranges::copy(work[0].first(modulus.size()), residue[0].begin());
    return residue;
}

}  // namespace

SetupProof TrapdoorProver::proof() const {
    const Modulus& order = products_.modulus();  // times `check_prime`
    const Numbers own = products_.own();
    const Numbers others = products_.others();
    const std::vector<PublicInteger> remainders = remainders_.of_claims();
    const std::vector<PublicInteger> checks = remainders_.of_claims_modulo(check_prime);

    Numbers inverse = order.residues(1, Secrecy::secret);
    invert(inverse[0], residue_of(limbs_of(claims_.divisor()), order.value())[0], order.value());
    Numbers exponents = order.residues(claims_.count(), Secrecy::secret);
    std::vector<LimbView> bases;
    for (std::size_t claim = 0; claim < claims_.count(); ++claim) {
        const LimbView e = claim < own.size() ? own[claim] : others[own.size() - 1];
        // Unless something has gone wrong, this residue of E is the public one.
        if (!declassified(residue_of(e, {&check_prime, 1})[0][0] == checks[claim].get_ui()))
            Claims::refuse_own_proof();
        const LimbSpan exponent = exponents[claim];
        subtract_mod(exponent, e, residue_of(limbs_of(remainders[claim]), order.value())[0],
                     order.value());
        multiply_mod(order, exponent, exponent, inverse[0]);
        bases.push_back(claims_.base(claim));
    }

    // Every base is a square, so an exponent matters only modulo the order.
    const Modulus& modulus = claims_.domain().modulus();
    Numbers quotients = modulus.residues(claims_.count(), Secrecy::open);
    secret_powers(modulus, quotients.spans(), bases, exponents.views(), order.bits());
    declassify(quotients.raw_bytes());  // Anyone could compute these from the bases, given time.
    return claims_.checked_proof({std::move(quotients), remainders});
}

}  // namespace fsig::detail
