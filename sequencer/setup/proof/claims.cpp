#include "sequencer/setup/proof/claims.hpp"

#include "sequencer/primes/prime_search.hpp"
#include "src/access.hpp"
#include "src/arith/powers.hpp"
#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

PublicInteger challenge_for(const Digest& fingerprint) {
    Bytes key(PrimeHash::key_bytes(Claims::challenge_bits));
    shake256(key, {Writer().field("fsig proof challenge v1").bytes(fingerprint).view()});
    return PrimeSearch(Claims::challenge_bits, key).prime_var(1);
}

}  // namespace

Claims::Claims(const Parameters& parameters)
    : parameters_(parameters),
      fingerprint_(parameters.fingerprint()),
      blocks_(blocks_of(inside(parameters).state)),
      y_(inside(parameters).y()),
      challenge_(challenge_for(fingerprint_)),
      divisor_(2 * challenge_) {}

const DomainData& Claims::domain() const {
    return inside(parameters_.domain());
}

LimbView Claims::base(std::size_t claim) const {
    return claim < levels() ? blocks_[claim] : inside(parameters_).g[0];
}

LimbView Claims::result(std::size_t claim) const {
    return claim < levels() ? y_[0] : blocks_[levels() - 1];
}

IndexSet Claims::indices(std::size_t claim, std::uint64_t skipped) const {
    const auto lower = static_cast<unsigned>(claim);  // how many levels lie below the claim's own
    const std::uint64_t before = claim < levels() ? indices_for(lower) : 0;
    const std::uint64_t last = indices_for(claim < levels() ? lower + 1 : levels() - 1);
    return IndexSet(1, last).without({1, before + skipped});
}

void Claims::refuse_own_proof() {
    fail(Errc::unsound,
         "the new parameters fail their own proof, so some of the work has gone wrong; run the "
         "setup again, and if it has a checkpoint, give it a new folder");
}

SetupProof Claims::checked_proof(const Divisions& divisions) const {
    if (!failures(powers(divisions)).empty()) refuse_own_proof();
    const Modulus& modulus = domain().modulus();
    const PublicInteger n = integer_from_var(modulus.value());
    SetupProof proof{fingerprint_, {}};
    for (const LimbView quotient : divisions.quotients.views()) {
        PublicInteger q = integer_from_var(quotient);
        if (2 * q > n) q = n - q;
        proof.elements.push_back(public_bytes(limbs_of(q), modulus.bytes()));
    }
    return proof;
}

Numbers Claims::quotients_in(const SetupProof& proof) const {
    const Modulus& modulus = domain().modulus();
    const PublicInteger n = integer_from_var(modulus.value());
    if (proof.elements.size() != count()) {
        fail(Errc::unsound, "the proof has {} elements, but these parameters need {}",
             proof.elements.size(), count());
    }
    Numbers quotients = modulus.residues(count(), Secrecy::open);
    for (std::size_t claim = 0; claim < count(); ++claim) {
        const ByteView element = proof.elements[claim];
        const PublicInteger q = integer_from_var(element);
        // N - Q passes whenever Q does, so only the smaller of the two is accepted. An honest Q can
        // be 1.
        if (element.size() != modulus.bytes() || q == 0 || 2 * q > n) {
            fail(Errc::unsound,
                 "element {} of the proof is not a number from 1 to N / 2, padded to be as long as "
                 "N",
                 claim + 1);
        }
        assign_var(quotients[claim], q);
    }
    return quotients;
}

Numbers Claims::powers(const Divisions& divisions) const {
    std::vector<Factor> factors;
    for (std::size_t claim = 0; claim < count(); ++claim) {
        factors.push_back({divisions.quotients[claim], limbs_of(divisor_)});
        factors.push_back({base(claim), limbs_of(divisions.remainders[claim])});
    }
    Numbers powers = domain().modulus().residues(count(), Secrecy::open);
    products_of_powers(domain().modulus(), powers.spans(), factors);
    return powers;
}

std::vector<std::size_t> Claims::failures(const Numbers& powers) const {
    std::vector<std::size_t> failures;
    for (std::size_t claim = 0; claim < count(); ++claim) {
        if (!equal(powers[claim], result(claim))) failures.push_back(claim);
    }
    return failures;
}

// This uses none of the fold's kernels, so that a fault in one of them cannot pass its own proof.
void Remainders::absorb(unsigned level, const Numbers& primes) {
    static_assert(limbs_for(Claims::challenge_bits) + 1 <= running_limbs);
    std::array<Limb, running_limbs> l{};
    assign_var(l, modulus_);
    const Backend& backend = current_backend();
    const std::size_t rows = primes.size() / backend.lanes;
    Numbers parts(backend.lanes, running_limbs + 1, Secrecy::open);
    const std::size_t shift = backend.running_product_var(
        parts[0].data(), primes[0].data(), primes.width(), rows, l.data(), 0 - limb_inverse(l[0]));

    PublicInteger product = 2;
    mpz_powm_ui(product.get_mpz_t(), product.get_mpz_t(), shift, modulus_.get_mpz_t());
    for (const LimbView part : parts.views()) product *= integer_from_var(part);
    for (std::size_t i = rows * backend.lanes; i < primes.size(); ++i)
        product *= integer_from_var(primes[i]);
    const std::scoped_lock lock(mutex_);
    levels_[level - 1] = levels_[level - 1] * product % modulus_;
}

std::vector<PublicInteger> Remainders::of_claims_modulo(const PublicInteger& divisor) const {
    std::vector<PublicInteger> remainders;
    for (const PublicInteger& level : levels_) remainders.emplace_back(level % divisor);
    PublicInteger& last = remainders.emplace_back(1);
    for (const PublicInteger& lower : std::span(levels_).first(levels_.size() - 1))
        last = last * lower % divisor;
    return remainders;
}

std::vector<PublicInteger> Remainders::of_claims() const {
    std::vector<PublicInteger> remainders = of_claims_modulo(challenge_);
    // E is odd, and so is E mod 2l.
    for (PublicInteger& remainder : remainders) {
        if (remainder % 2 == 0) remainder += challenge_;
    }
    return remainders;
}

}  // namespace fsig::detail
