#include <set>

#include "fsig/hazmat.hpp"
#include "schemes/leaves/wots_chains.hpp"
#include "tests/support/conformance.hpp"

namespace post_quantum_test {

using namespace test;
using fsig::make_scheme;
using fsig::RawVerifier;
using fsig::SecretKey;

namespace {

const std::array wots_leaves{"wots-sha256", "wots-sha256-w4", "wots-shake256", "wots-shake256-w4"};

bool has_ml_dsa() {
    try {
        return !SecretKey::generate(make_scheme("ml-dsa-44")).spent();
    } catch (const fsig::Error& error) {
        REQUIRE(error.code() == Errc::unsupported);
        skip(error.what());
        return false;
    }
}

}  // namespace

TEST_CASE("WOTS+ conforms, alone, in frog and as a certifier", "[post_quantum]") {
    Random random(1);
    for (const char* name : wots_leaves) check_conformance(make_scheme(name), random);
    for (const char* name : {"frog", "bmtree(3,wots-sha256-w4)", "iprod(2,wots-sha256)",
                             "product(isum(2,wots-shake256),ed25519)"}) {
        check_conformance(make_scheme(name), random, 40);
    }
}

TEST_CASE("ML-DSA conforms, alone and in both its FROGs", "[ml_dsa]") {
    if (!has_ml_dsa()) return;
    Random random(2);
    for (const char* name : {"ml-dsa-44", "ml-dsa-65", "ml-dsa-87", "frog-ml-dsa"}) {
        check_conformance(make_scheme(name), random, 20);
    }
    check_conformance(make_scheme("frog-star"), random, 5);
}

TEST_CASE("the FROGs have their periods and stay within their sizes", "[post_quantum]") {
    for (const char* name : {"frog", "frog-ml-dsa", "frog-star"}) {
        CHECK(make_scheme(name)->periods().value == ~std::uint64_t{0});
        CHECK(make_scheme(name)->public_key_bytes() == 32);
    }
    for (std::uint64_t period = 1; period <= std::uint64_t{1} << 32; period *= 2) {
        CHECK(make_scheme("frog")->signature_bytes(Period{period}) <= 7000);
        CHECK(make_scheme("frog-ml-dsa")->signature_bytes(Period{period}) <= 9500);
    }
}

TEST_CASE("no digest's digits are all at least another's", "[post_quantum]") {
    Random random(3);
    for (const unsigned w : {4U, 16U}) {
        for (int round = 0; round < 500; ++round) {
            // Setting a bit lowers no digit of the digest, so the checksum must show it.
            fsig::Digest low{};
            if (round > 0) std::ranges::copy(random.bytes(low.size()), low.begin());
            fsig::Digest high = low;
            for (int bits = round % 7 == 0 ? 4000 : 1; bits > 0; --bits) {
                high[random.below(32)] |= static_cast<std::uint8_t>(1U << random.below(8));
            }
            const auto digits = fsig::detail::wots_digits(low, w);
            REQUIRE(digits.size() == (w == 4 ? 133 : 67));
            REQUIRE(std::ranges::equal(digits, fsig::detail::wots_digits(high, w),
                                       std::less_equal()) == (low == high));
        }
    }
}

TEST_CASE("every part of a WOTS+ signature counts", "[post_quantum]") {
    for (const char* name : wots_leaves) {
        auto key = SecretKey::generate(make_scheme(name));
        const RawVerifier verifier(key.scheme(), key.public_key());
        const Bytes signature = key.sign({});
        for (std::size_t at = 0; at < signature.size(); at += 32) {
            Bytes changed = signature;
            changed[at + at / 32 % 32] ^= 0x10;
            REQUIRE_FALSE(verifier.verify(Period{0}, {}, changed));
        }
    }
}

TEST_CASE("frog takes a period and a new public seed for each signature", "[post_quantum]") {
    auto key = SecretKey::generate(make_scheme("frog"));
    const std::vector<ByteView> messages(20);
    const std::vector<Bytes> signatures = key.sign_many(messages);
    CHECK(key.period().value == messages.size());
    const RawVerifier verifier(key.scheme(), key.public_key());
    std::set<Bytes> public_seeds;
    for (std::size_t i = 0; i < signatures.size(); ++i) {
        CHECK(verifier.verify(Period{i}, {}, signatures[i]));
        public_seeds.emplace(signatures[i].begin(), signatures[i].begin() + 32);
    }
    CHECK(public_seeds.size() == signatures.size());
}

TEST_CASE("even beneath SecretKey, a WOTS+ key makes only one signature", "[post_quantum]") {
    const Bytes seed(32, 1);
    const std::array<ByteView, 2> messages{fsig::bytes_of("one"), fsig::bytes_of("two")};
    const auto first = std::span(messages).first(1);
    for (const char* name : {"wots-sha256", "frog"}) {
        const auto scheme = make_scheme(name);
        const auto key = scheme->derive(seed, {}).secret;
        const auto signature = key->sign(first, seed);
        CHECK(key->sign(first, seed) == signature);
        CHECK_ERROR(key_spent, "only once", key->sign(std::span(messages).last(1), seed));
        CHECK_ERROR(key_spent, "only once", key->sign(first, Bytes(32)));
        CHECK_ERROR(key_spent, "only once", scheme->derive(seed, {}).secret->sign(messages, seed));
    }
}

}  // namespace post_quantum_test
