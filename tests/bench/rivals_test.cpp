// The rivals as schemes: conformance, composition, and forgeries. bliss_test.cpp has BLISS's parts.

#include "bench/rivals/rivals.hpp"

#include "bench/rivals/itkis_reyzin/primes.hpp"
#include "fsig/hazmat.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "tests/support/conformance.hpp"
#include "tests/support/integers.hpp"

namespace rivals_test {

using namespace test;
using fsig::RawVerifier;
using fsig::SecretKey;
using fsig::detail::integer_from_var;
namespace ir = rivals::itkis_reyzin;

namespace {

constexpr fsig::Profile toy{512, 128, 127};
constexpr std::size_t residue_bytes = 64;

fsig::SchemePtr scheme(const std::string& name) {
    if (std::ranges::count(fsig::list_schemes(), "bliss-ii", &fsig::SchemeListing::usage) == 0)
        rivals::register_all(toy);
    return fsig::make_scheme(name);
}

SecretKey key_of(const std::string& name, std::uint8_t seed = 0) {
    return fsig::hazmat::Chosen::key(scheme(name), Bytes(fsig::seed_bytes, seed));
}

bool accepts(const SecretKey& key, std::uint64_t period, ByteView signature) {
    return RawVerifier(key.scheme(), key.public_key()).verify(Period{period}, {}, signature);
}

bool contains(ByteView whole, ByteView part) {
    return !std::ranges::search(whole, part).empty();
}

Bytes big_endian(const Integer& number, std::size_t size) {
    Bytes bytes(size);
    if (number != 0) {
        const std::size_t used = (bits_of(number) + 7) / 8;
        mpz_export(&bytes.at(size - used), nullptr, 1, 1, 0, 0, number.get_mpz_t());
    }
    return bytes;
}

/// An Itkis-Reyzin public key, with the scheme's equations written out in GMP.
struct GuillouQuisquater {
    std::string name;
    Bytes public_key;
    Integer modulus = integer_from_var(ByteView(public_key).first(residue_bytes));
    Integer v = integer_from_var(ByteView(public_key).last(residue_bytes));

    [[nodiscard]] static Integer exponent(std::uint64_t period) {
        Integer prime = 3;
        for (std::uint64_t i = 0; i < period; ++i)
            mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
        Integer e = prime;
        while (e <= two_to(toy.challenge_bits)) e *= prime;
        return e;
    }

    [[nodiscard]] Integer challenge(std::uint64_t period, const Integer& y) const {
        using fsig::detail::Writer;
        const auto id = fsig::detail::sha256({Writer().field(name).view(), public_key});
        Bytes digest(16);
        fsig::detail::shake256(
            digest, {Writer().field("fsig itkis-reyzin challenge v1").bytes(id).u64(period).view(),
                     big_endian(y, residue_bytes)});
        return integer_from_var(ByteView(digest)) % two_to(toy.challenge_bits);
    }

    [[nodiscard]] static Bytes encode(const Integer& z, const Integer& sigma) {
        return fsig::detail::Writer()
            .bytes(big_endian(z, residue_bytes))
            .bytes(big_endian(sigma, 16))
            .take();
    }

    /// The signature of the empty message, by someone who takes `s` for the period's secret.
    [[nodiscard]] Bytes sign(std::uint64_t period, const Integer& s) const {
        const Integer r = 12345;
        const Integer sigma = challenge(period, power(r, exponent(period), modulus));
        return encode(r * power(s, sigma, modulus) % modulus, sigma);
    }
};

}  // namespace

TEST_CASE("each rival conforms, alone and in compositions", "[rivals]") {
    Random random(1);
    for (const char* name : {"bliss-ii",
                             "mmm(bliss-ii)",
                             "iprod(2,bliss-ii)",
                             "itkis-reyzin(2)",
                             "itkis-reyzin(6)",
                             "sum(itkis-reyzin(3),bliss-ii)",
                             "product(itkis-reyzin(2),isum(2,ed25519))",
                             "trivial(0,ed25519)",
                             "trivial(4,ed25519)",
                             "trivial(2,wots-sha256)",
                             "trivial(2,isum(2,bliss-ii))",
                             "isum(2,trivial(2,ed25519))",
                             "krawczyk(0,ed25519)",
                             "krawczyk(4,ed25519)",
                             "krawczyk(2,isum(2,wots-sha256))",
                             "krawczyk(2,bliss-ii)",
                             "product(krawczyk(2,ed25519),trivial(2,ed25519))",
                             "isum-paper(0,ed25519)",
                             "isum-paper(5,ed25519)",
                             "isum-paper(2,isum(2,wots-sha256))",
                             "mmm-paper(0,ed25519)",
                             "mmm-paper(2,ed25519)",
                             "mmm-paper(6,ed25519)",
                             "frog-flat(ed25519)"}) {
        CHECK(rivals::has_rival(*scheme(name)));
        check_conformance(scheme(name), random);
    }
    CHECK_FALSE(rivals::has_rival(*scheme("mmm(ed25519)")));
}

TEST_CASE("itkis-reyzin conforms on every back end, and with many periods", "[rivals]") {
    Random random(2);
    on_each_backend([&] { check_conformance(scheme("itkis-reyzin(3)"), random); });
    check_conformance(scheme("itkis-reyzin(17)"), random, 5);
}

TEST_CASE("a rival's name with impossible arguments is refused", "[rivals]") {
    CHECK_ERROR(invalid_argument, "from 2 to 36", scheme("itkis-reyzin(1)"));
    CHECK_ERROR(invalid_argument, "from 2 to 36", scheme("itkis-reyzin(37)"));
    CHECK_ERROR(invalid_argument, "at most 20", scheme("trivial(21,ed25519)"));
    CHECK_ERROR(invalid_argument, "256 MiB", scheme("trivial(20,bliss-ii)"));
    CHECK_ERROR(invalid_argument, "can sign only 1", scheme("krawczyk(3,wots-sha256)"));
}

TEST_CASE("the Itkis-Reyzin primes are consecutive, in whatever order they are asked for",
          "[rivals]") {
    // The millionth prime, the ten millionth, and so on, from OEIS A006988. Ours leave out 2.
    CHECK(ir::odd_prime(1'000'000'000 - 1) == 22'801'763'489);
    CHECK(ir::odd_prime(100'000'000 - 1) == 2'038'074'743);
    CHECK(ir::odd_prime(10'000'000 - 1) == 179'424'673);
    CHECK(ir::odd_prime(1'000'000 - 1) == 15'485'863);
    CHECK(ir::odd_prime(100'000 - 1) == 1'299'709);

    for (const auto& [first, count] : {std::pair{1U, 110'000U}, {1'000'000'000U, 4000U}}) {
        Integer prime = ir::odd_prime(first);
        std::vector<std::uint64_t> expected;
        std::vector<std::uint64_t> found;
        for (std::uint64_t index = first; index < first + count; ++index) {
            expected.push_back(prime.get_ui());
            found.push_back(ir::odd_prime(index));
            mpz_nextprime(prime.get_mpz_t(), prime.get_mpz_t());
        }
        CHECK(found == expected);
        CHECK(ir::odd_primes_between(expected.front() - 1, prime.get_ui()) == expected);
    }
    CHECK(ir::odd_prime(1) == 3);
}

TEST_CASE("a stolen itkis-reyzin key signs for its own period, and for no earlier one",
          "[rivals]") {
    SecretKey key = key_of("itkis-reyzin(5)");
    const GuillouQuisquater gq{"itkis-reyzin(5)", key.public_key()};
    for (std::uint64_t now = 0; now < 30; ++now, key.update()) {
        const Bytes secret = copy_of(key.save());
        std::size_t own = 0;
        for (std::size_t at = 0; at < secret.size(); at += residue_bytes) {
            // A pebble is a root of 1 / v for the product of some periods' exponents. Raising it to
            // all the other exponents of the key's life must give no past period's secret.
            const Integer pebble = integer_from_var(ByteView(secret).subspan(at, residue_bytes));
            own += accepts(key, now, gq.sign(now, pebble)) ? 1U : 0U;
            Integer raised = pebble;
            for (std::uint64_t period = now; period < 30 && raised * gq.v % gq.modulus != 1;
                 ++period) {
                if (now > 0) REQUIRE_FALSE(accepts(key, now - 1, gq.sign(now - 1, raised)));
                raised = power(raised, gq.exponent(period), gq.modulus);
            }
        }
        REQUIRE(own == 1);
    }
}

TEST_CASE("itkis-reyzin refuses numbers that are out of range", "[rivals]") {
    SecretKey key = key_of("itkis-reyzin(3)");
    const GuillouQuisquater gq{"itkis-reyzin(3)", key.public_key()};
    // With z = 0 or z = N, the equation holds for y = 0 and needs no secret.
    CHECK_FALSE(accepts(key, 0, gq.encode(0, gq.challenge(0, 0))));
    CHECK_FALSE(accepts(key, 0, gq.encode(gq.modulus, gq.challenge(0, 0))));

    for (bool fits = false; !fits;) {
        const Bytes signature = key.sign({});
        const Integer z = integer_from_var(ByteView(signature).first(residue_bytes));
        const Integer sigma = integer_from_var(ByteView(signature).subspan(residue_bytes));
        REQUIRE(accepts(key, 0, gq.encode(z, sigma)));
        REQUIRE_FALSE(accepts(key, 0, gq.encode(z, sigma + two_to(toy.challenge_bits))));
        fits = z + gq.modulus < two_to(toy.modulus_bits);
        if (fits) CHECK_FALSE(accepts(key, 0, gq.encode(z + gq.modulus, sigma)));
    }

    Bytes even = key.public_key();
    even[residue_bytes - 1] ^= 1;
    CHECK_ERROR(malformed, "must be odd", RawVerifier(key.scheme(), even));
    for (const Integer& v : {Integer(0), Integer(1), Integer(gq.modulus - 1)}) {
        Bytes weak = key.public_key();
        std::ranges::copy(big_endian(v, residue_bytes), weak.begin() + residue_bytes);
        CHECK_ERROR(malformed, "0, 1 or -1", RawVerifier(key.scheme(), weak));
    }
}

TEST_CASE("each itkis-reyzin key has a modulus of its own", "[rivals]") {
    const auto modulus = [](std::uint8_t seed) {
        return GuillouQuisquater{"", key_of("itkis-reyzin(3)", seed).public_key()}.modulus;
    };
    CHECK(gcd(modulus(0), modulus(1)) == 1);
}

TEST_CASE("trivial erases each key as it leaves it, and its sizes are linear", "[rivals]") {
    SecretKey key = key_of("trivial(4,ed25519)");
    CHECK(key.public_key().size() == 512);
    const Bytes first = copy_of(key.save());
    constexpr std::size_t each = 4 + 32;
    REQUIRE(first.size() == 16 * each);
    key.advance_to(Period{5});
    CHECK(std::ranges::equal(key.save().view(), ByteView(first).subspan(5 * each)));
    CHECK_FALSE(accepts(key, 4, key.sign({})));
}

TEST_CASE("a krawczyk certificate holds for one key in one epoch", "[rivals]") {
    SecretKey key = key_of("krawczyk(4,ed25519)");
    const Bytes first = copy_of(key.save());
    const Bytes old = key.sign({});
    key.update();
    const Bytes stolen = key.sign({});
    REQUIRE(accepts(key, 0, old));
    REQUIRE(accepts(key, 1, stolen));

    // A signature is 64 bytes of its own, the epoch's public key, and a certificate of 64 bytes.
    const auto with_old_certificate = [&](Bytes signature) {
        std::ranges::copy(ByteView(old).last(64), signature.end() - 64);
        return signature;
    };
    const RawVerifier verifier(key.scheme(), key.public_key());
    REQUIRE(verifier.verify(Period{0}, {}, old));
    for (const Bytes& forged : {stolen, with_old_certificate(stolen),
                                with_old_certificate(key_of("krawczyk(4,ed25519)", 1).sign({}))})
        CHECK_FALSE(verifier.verify(Period{0}, {}, forged));

    // The signer stores each certificate that is still to be used, and has lost the old seeds.
    const Bytes second = copy_of(key.save());
    CHECK(first.size() == 32 + 32 + 36 + 16 * 64);
    CHECK(second.size() == first.size() - 64);
    CHECK(contains(first, ByteView(stolen).last(64)));
    CHECK_FALSE(contains(second, ByteView(first).first(32)));
    CHECK_FALSE(contains(second, ByteView(first).subspan(68, 32)));
}

}  // namespace rivals_test
