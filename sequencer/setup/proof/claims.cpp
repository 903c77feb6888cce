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

/// A number modulo l, the challenge times one more limb. It need not be below l.
using Residue = std::array<Limb, limbs_for(Claims::challenge_bits) + 1>;

/// Returns the low limb of a b + c + carry, and leaves the high one in `carry`.
Limb multiply_add(Limb a, Limb b, Limb c, Limb& carry) {
    const auto product = static_cast<unsigned __int128>(a) * b;
    auto low = static_cast<Limb>(product);
    auto high = static_cast<Limb>(product >> 64);
    high += static_cast<Limb>(__builtin_add_overflow(low, c, &low));
    high += static_cast<Limb>(__builtin_add_overflow(low, carry, &low));
    carry = high;
    return low;
}

/// Sets a to a b / 2^(64 b.size()) mod l. `inverse` is -1/l mod 2^64.
void multiply_into_var(Residue& a, LimbView b, const Residue& l, Limb inverse) {
    Residue sum{};
    Limb top = 0;  // The sum stays below a + l, so it needs one more bit.
    for (const Limb digit : b) {
        Limb carry = 0;
        for (std::size_t i = 0; i < sum.size(); ++i)
            sum[i] = multiply_add(a[i], digit, sum[i], carry);
        const Limb q = sum[0] * inverse;
        Limb next_top = static_cast<Limb>(__builtin_add_overflow(top, carry, &top));
        carry = 0;
        multiply_add(l[0], q, sum[0], carry);
        for (std::size_t i = 1; i < sum.size(); ++i)
            sum[i - 1] = multiply_add(l[i], q, sum[i], carry);
        top = next_top + static_cast<Limb>(__builtin_add_overflow(top, carry, &sum.back()));
    }
    mpn_cnd_sub_n(top, a.data(), sum.data(), l.data(), std::ssize(l));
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

// This shares no arithmetic with the fold, so that a fault in that code cannot pass its own proof.
void Remainders::absorb(unsigned level, const Numbers& primes) {
    Residue l{};
    assign_var(l, modulus_);
    const Limb inverse = 0 - limb_inverse(l[0]);
    // Each product waits for the one before, so two run side by side.
    std::array<Residue, 2> parts{{{1}, {1}}};
    for (std::size_t i = 0; i < primes.size(); ++i)
        multiply_into_var(parts[i % 2], primes[i], l, inverse);

    PublicInteger product = 1;
    mpz_powm_ui(product.get_mpz_t(), PublicInteger(2).get_mpz_t(),
                64 * primes.size() * primes.width(), modulus_.get_mpz_t());
    for (const Residue& part : parts) product *= integer_from_var(part);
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
