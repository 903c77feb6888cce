#include "fsig/hazmat.hpp"
#include "src/arith/small_factors.hpp"
#include "tests/support/parameters.hpp"

namespace defects_test {

using namespace test;
using namespace fsig::detail;
using fsig::Parameters;

namespace {

/// A prime of about 300 bits that is 1 mod `factor`.
Integer prime_above_multiple(Random& random, const Integer& factor) {
    for (;;) {
        Integer p = 2 * factor * random_odd(random, 300 - bits_of(factor)) + 1;
        if (is_prime(p)) return p;
    }
}

/// A prime p for which p - 1 is a product of primes below `bound`, some of them perhaps repeated.
Integer prime_above_smooth(Random& random, std::uint32_t bound) {
    const auto primes = odd_primes_below(bound);
    for (;;) {
        Integer p = 2;
        while (bits_of(p) < 300) p *= primes[random.below(primes.size())];
        if (is_prime(++p)) return p;
    }
}

/// The number that is a mod p and b mod q.
Integer combined(const Integer& a, const Integer& p, const Integer& b, const Integer& q) {
    return (a * q * power(q, -1, p) + b * p * power(p, -1, q)) % (p * q);
}

/// An element of that prime order mod p.
Integer of_order(const Integer& order, const Integer& p) {
    Integer element = 1;
    for (int base = 2; element == 1; ++base) element = power(base, (p - 1) / order, p);
    return element;
}

/// Such parameters are consistent, so a proof of them is easy to make. Its content does not matter
/// here, since the error must name the defect.
void check_every_audit_refuses(const Parameters& parameters, const char* words) {
    CHECK_ERROR(unsound, words, fsig::audit(parameters));
    CHECK_ERROR(unsound, words, fsig::prove(parameters));
    const Bytes one = public_bytes(std::array<Limb, 1>{1}, parameters.generator().size());
    CHECK_ERROR(unsound, words,
                fsig::audit_with_proof(parameters, {parameters.fingerprint(), {4, one}}));
}

}  // namespace

TEST_CASE("an audit refuses a g of small order", "[defects]") {
    Random random(1);
    const Integer order = GENERATE(3, 65537, 131071);
    const Integer p = prime_above_multiple(random, order);
    const Integer q = prime_above_multiple(random, order);
    CHECK_NOTHROW(fsig::audit(parameters_on(p * q, 49)));
    for (const Integer& g_mod_q : {of_order(order, q), Integer(49)}) {
        const Integer g = combined(of_order(order, p), p, g_mod_q, q);
        check_every_audit_refuses(parameters_on(p * q, g), "the order of g");
    }
}

TEST_CASE("a modulus with a smooth p - 1 is refused by a setup and by an audit", "[defects]") {
    Random random(2);
    const Integer n = prime_above_smooth(random, GENERATE(100U, 2000U, 131072U)) *
                      prime_above_multiple(random, 1);
    check_every_audit_refuses(parameters_on(n, 49), "p - 1 is smooth");
    CHECK_ERROR(
        unsound, "p - 1 is smooth",
        Parameters::generate({.profile = {bits_of(n), 64, 63},
                              .periods = fsig::PeriodCount{6},
                              .allow_weak = true,
                              .modulus = public_bytes(limbs_of(n), bytes_for(bits_of(n)))}));
}

TEST_CASE("an audit refuses a g whose order mod p is one of the periods' primes", "[defects]") {
    Random random(3);
    const fsig::PrimeHash hash(64, Bytes(40));
    const Integer e = integer_from_var(ByteView(hash.prime(9)));
    const Integer p = prime_above_multiple(random, e);
    const Integer q = prime_above_multiple(random, 1);
    check_every_audit_refuses(parameters_on(p * q, combined(of_order(e, p), p, 49, q), hash),
                              "Y gives a factor");
}

TEST_CASE("no key is made from an element whose square is 1, though its file opens", "[defects]") {
    Random random(4);
    const Integer p = prime_above_multiple(random, 1);
    const Integer q = prime_above_multiple(random, 1);
    const Integer root = combined(1, p, q - 1, q);
    const Parameters good = parameters_on(p * q, 49);
    CHECK_NOTHROW(fsig::SecretKey::generate(fsig::make_scheme("hw-ro", good)));

    std::vector<Parameters> bad{parameters_on(p * q, root),
                                parameters_with(good.domain(), root, blocks_of(good))};
    for (std::size_t level = 0; level < 3; ++level) {
        std::vector<Integer> blocks = blocks_of(good);
        blocks[level] = root;
        bad.push_back(parameters_with(good.domain(), 49, blocks));
    }
    for (const Parameters& parameters : bad) {
        check_every_audit_refuses(parameters, "square is 1");
        CHECK_ERROR(unsound, "square is 1", fsig::Sequencer::from_parameters(parameters));
        for (const char* scheme : {"hw-ro", "hw-hybrid"})
            CHECK_ERROR(unsound, "square is 1",
                        fsig::SecretKey::generate(fsig::make_scheme(scheme, parameters)));
    }
}

TEST_CASE("no key is made whose own public element has the square 1", "[defects]") {
    // g has order 4, so every Y^u is 1, -1, or of order 4, or another root of 1.
    Random random(5);
    const Integer p = prime_above_multiple(random, 2);
    const Integer q = prime_above_multiple(random, 1);
    Integer i = 1;
    for (int base = 2; i * i % p == 1; ++base) i = power(base, (p - 1) / 4, p);
    const auto scheme = fsig::make_scheme("hw-ro", parameters_on(p * q, combined(i, p, 1, q)));
    int refused = 0;
    for (int attempt = 0; attempt < 20; ++attempt) {
        try {
            const auto key = fsig::hazmat::Chosen::key(scheme, random.bytes(32));
            CHECK(power(integer_from_var(ByteView(key.public_key())), 2, p * q) != 1);
        } catch (const fsig::Error& error) {
            refused += error.code() == Errc::unsound ? 1 : 0;
        }
    }
    CHECK(refused > 0);
}

}  // namespace defects_test
