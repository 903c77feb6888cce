#include <sodium.h>

#include <set>
#include <thread>

#include "fsig/hazmat.hpp"
#include "reference/bridge.hpp"
#include "schemes/base/own_scheme.hpp"
#include "tests/support/support.hpp"

namespace hw_test {

using namespace test;
using fsig::make_scheme;
using fsig::RawVerifier;
using fsig::SecretKey;
using fsig::hazmat::Chosen;
using paper::ZZ;

namespace {

constexpr std::array<std::uint8_t, 3> abc{'a', 'b', 'c'};

struct Setting {
    const char* parameters;
    const char* scheme;
};

/// The three profiles, and HW's three settings of k.
constexpr std::array<Setting, 9> settings{{{"rsa3072", "hw-ro"},
                                           {"rsa3072", "hw-std(8)"},
                                           {"rsa2048", "hw-ro"},
                                           {"rsa2048", "hw-std(8)"},
                                           {"paper", "hw-ro"},
                                           {"paper", "hw-std(8)"},
                                           {"k1", "hw-ro"},
                                           {"k1", "hw-std(1)"},
                                           {"k256", "hw-std(256)"}}};

/// docs/format.md's KDF, written again from that page.
Bytes kdf(std::size_t size, std::initializer_list<ByteView> label_and_inputs) {
    const auto blake2b = [](const Bytes& input) {
        Bytes digest(64);
        crypto_generichash(digest.data(), digest.size(), input.data(), input.size(), nullptr, 0);
        return digest;
    };
    const auto append = [](Bytes& to, ByteView more) {
        for (const std::uint8_t byte : more) to.push_back(byte);
    };
    Bytes fields;
    for (const ByteView input : label_and_inputs) {
        append(fields, paper::to_bytes(NTL::conv<ZZ>(input.size()), 4));
        append(fields, input);
    }
    Bytes out;
    for (long block = 0; out.size() < size; ++block) {
        Bytes input = blake2b(fields);
        append(input, paper::to_bytes(ZZ(block), 4));
        append(out, blake2b(input));
    }
    out.resize(size);
    return out;
}

/// A key of ours, with what the transcription needs to work beside it.
struct Pair {
    fsig::Parameters parameters;
    fsig::SchemePtr scheme;
    SecretKey key;
    RawVerifier verifier;
    paper::PublicParameters pp;
    paper::Elements pk;
    Bytes id;
    paper::ro::Oracle G;
    std::size_t n_bytes;

    explicit Pair(Setting setting, std::uint8_t seed = 1)
        : parameters(stored_parameters(setting.parameters)),
          scheme(make_scheme(setting.scheme, parameters)),
          key(Chosen::key(scheme, Bytes(32, seed))),
          verifier(scheme, key.public_key()),
          pp(paper::decode_parameters(parameters.encode())),
          pk(paper::split_elements(key.public_key(), pp.N)),
          id(paper::key_id(setting.scheme, parameters.domain().encoding(), key.public_key())),
          G(paper::challenge_oracle(id, pp.N, parameters.domain().profile().challenge_bits)),
          n_bytes(parameters.domain().modulus().size()) {}

    [[nodiscard]] Bytes encode(const paper::Signature& sigma) const {
        const std::size_t size = scheme->signature_bytes({});
        return paper::to_bytes(
            (sigma.sigma1 << static_cast<long>(8 * (size - n_bytes))) + sigma.sigma2, size);
    }

    [[nodiscard]] Bytes paper_sign(const paper::SecretKey& sk, paper::Index t) const {
        paper::SecretKey as_if = sk;
        as_if.t = t;
        return encode(pk.size() == 1
                          ? paper::ro::Sign(pp, G, as_if, abc)
                          : paper::standard::Sign(pp, sk, paper::message_digest(id, t, abc)));
    }

    [[nodiscard]] bool paper_verify(paper::Index t, ByteView signature) const {
        const auto sigma = paper::decode_signature(signature, pp.N);
        return pk.size() == 1
                   ? paper::ro::Verify(pp, G, pk, abc, t, sigma)
                   : paper::standard::Verify(pp, pk, paper::message_digest(id, t, abc), t, sigma);
    }

    /// The transcription's key pair for the u that the seed stands for.
    [[nodiscard]] paper::KeyPair paper_keygen() const {
        const std::size_t each = n_bytes + 16;
        const Bytes stream =
            kdf(pk.size() * each, {fsig::bytes_of("fsig hw keygen v1"), Bytes(32, 1),
                                   fsig::bytes_of(scheme->name()), parameters.domain().encoding()});
        paper::Elements u;
        for (std::size_t j = 0; j < pk.size(); ++j) {
            u.push_back(paper::from_bytes(ByteView(stream).subspan(j * each, each)) % pp.N + 1);
        }
        return paper::KeyGen(pp, u);
    }
};

paper::Elements flattened(const paper::State& state) {
    paper::Elements all = state.current;
    for (const auto& level : state.S) {
        for (const auto& tuple : level) all.insert(all.end(), tuple.w.begin(), tuple.w.end());
    }
    return all;
}

}  // namespace

TEST_CASE("keys, updates and signatures are the paper's, in every setting", "[hw]") {
    const Setting setting = GENERATE(from_range(settings), Setting{"theorem", "hw-ro"},
                                     Setting{"theorem", "hw-std(1)"});
    CAPTURE(setting.parameters, setting.scheme);
    Pair pair(setting);
    auto [pk, sk] = pair.paper_keygen();
    REQUIRE(pk == pair.pk);
    for (std::uint64_t period = 0; period < 3; ++period, paper::Update(sk)) {
        pair.key.advance_to(Period{period});
        REQUIRE(paper::split_elements(pair.key.save().view(), pair.pp.N) == flattened(sk.state));
        const Bytes ours = pair.key.sign(abc);
        CHECK(pair.paper_verify(period + 1, ours));
        CHECK(pair.verifier.verify(Period{period}, abc, ours));
        CHECK(pair.verifier.verify(Period{period}, abc, pair.paper_sign(sk, period + 1)));
    }
}

TEST_CASE("an update that was prepared gives the same key, and a jump discards it", "[hw]") {
    const Setting setting = GENERATE(settings[2], settings[3]);
    Pair plain(setting);
    Pair prepared(setting);
    for (const std::uint64_t period : {1U, 2U, 9U, 10U, 29U, 30U}) {
        prepared.key.prepare_update();
        CHECK(copy_of(prepared.key.save()) == copy_of(plain.key.save()));
        for (Pair* pair : {&plain, &prepared}) pair->key.advance_to(Period{period});
        CHECK(copy_of(prepared.key.save()) == copy_of(plain.key.save()));
        prepared.key.check();
    }
    prepared.key.prepare_update();
}

TEST_CASE("every back end makes the same keys and signatures", "[hw]") {
    const Setting setting = GENERATE(settings[0], settings[3], settings[7]);
    std::set<std::array<Bytes, 3>> results;
    on_each_backend([&] {
        Pair pair(setting);
        pair.key.advance_to(Period{13});
        const Bytes signature = Chosen::signature(pair.key, abc, Bytes(32));
        CHECK(pair.verifier.verify(Period{13}, abc, signature));
        results.insert({pair.key.public_key(), copy_of(pair.key.save()), signature});
    });
    CHECK(results.size() == 1);
}

TEST_CASE("a whole life: each signature verifies in its own period only", "[hw]") {
    const auto scheme =
        make_scheme(GENERATE("hw-ro", "hw-std", "hw-std(4)"), stored_parameters("toy"));
    SecretKey key = SecretKey::generate(scheme);
    const Bytes public_key = key.public_key();
    const RawVerifier verifier(scheme, public_key);
    const SecretKey first = SecretKey::load(scheme, public_key, {}, key.save().view());
    for (std::uint64_t period = 0; period < 30; ++period) {
        key = SecretKey::load(scheme, public_key, Period{period}, key.save().view());
        REQUIRE_NOTHROW(key.check());
        SecretKey jumper = SecretKey::load(scheme, public_key, {}, first.save().view());
        jumper.advance_to(Period{period});
        REQUIRE(copy_of(jumper.save()) == copy_of(key.save()));

        const Bytes signature = key.sign(abc);
        REQUIRE(key.period().value == period + (scheme->single_sign() ? 1 : 0));
        for (std::uint64_t other = 0; other <= 32; ++other) {
            REQUIRE(verifier.verify(Period{other}, abc, signature) == (other == period));
        }
        CHECK_FALSE(verifier.verify(Period{~std::uint64_t{0}}, abc, signature));
        key.advance_to(Period{period + 1});
    }
    CHECK((key.spent() && key.save().empty()));
    CHECK(SecretKey::load(scheme, public_key, Period{30}, {}).spent());
    CHECK_ERROR(key_spent, "used up", key.sign(abc));
    CHECK_ERROR(key_spent, "used up", key.update());
    CHECK_ERROR(key_spent, "used up", key.advance_to(Period{3}));
}

TEST_CASE("a key refuses to go back or beyond, and stays as it was", "[hw]") {
    Pair pair({"toy", "hw-std(8)"});
    pair.key.advance_to(Period{28});
    const Bytes before = copy_of(pair.key.save());
    CHECK_ERROR(period_passed, "cannot go back", pair.key.advance_to(Period{27}));
    CHECK_ERROR(out_of_range, "last is 29", pair.key.advance_to(Period{31}));
    CHECK_ERROR(key_spent, "2 left", pair.key.sign_many(std::vector<ByteView>(3, abc)));
    pair.key.advance_to(Period{28});
    CHECK(copy_of(pair.key.save()) == before);
}

TEST_CASE("a thief's roots sign for no earlier period", "[hw]") {
    Pair pair({"toy", GENERATE("hw-ro", "hw-std(8)")});
    paper::SecretKey sk = pair.paper_keygen().sk;
    for (int i = 0; i < 5; ++i) paper::Update(sk);
    pair.key.advance_to(Period{5});
    const auto stolen = paper::split_elements(pair.key.save().view(), pair.pp.N);
    REQUIRE(pair.verifier.verify(Period{5}, abc, pair.paper_sign(sk, 6)));
    for (paper::Index t = 1; t <= 5; ++t) {
        sk.e = pair.pp.state.H(t);
        for (auto slot = stolen.begin(); slot != stolen.end(); slot += std::ssize(pair.pk)) {
            sk.state.current.assign(slot, slot + std::ssize(pair.pk));
            CHECK_FALSE(pair.verifier.verify(Period{t - 1}, abc, pair.paper_sign(sk, t)));
        }
    }
}

TEST_CASE("another message, key, scheme or parameter set does not verify", "[hw]") {
    const char* name = GENERATE("hw-ro", "hw-std(8)");
    Pair pair({"rsa2048", name});
    const Bytes signature = pair.key.sign(abc);
    REQUIRE(pair.verifier.verify({}, abc, signature));
    for (const Bytes& other :
         {Bytes{}, Bytes{'a', 'b'}, Bytes{'a', 'b', 'd'}, Bytes{'a', 'b', 'c', 0}}) {
        CHECK_FALSE(pair.verifier.verify({}, other, signature));
    }
    CHECK_FALSE(Pair({"rsa2048", name}, 2).verifier.verify({}, abc, signature));
    CHECK_FALSE(Pair({"rsa2048", pair.pk.size() == 1 ? "hw-std(8)" : "hw-ro"})
                    .verifier.verify({}, abc, signature));

    // The same N, elements and primes, but one more level or another K.
    const ByteView encoding = pair.parameters.domain().encoding();
    for (const std::size_t at : {std::size_t{6}, encoding.size() - 20}) {
        Bytes changed(encoding.begin(), encoding.end());
        changed[at] ^= 1;
        const RawVerifier other(make_scheme(name, fsig::Domain::decode(changed)),
                                pair.key.public_key());
        CHECK_FALSE(other.verify({}, abc, signature));
    }
}

TEST_CASE("no flipped bit and no other length verifies", "[hw]") {
    Pair pair(GENERATE(settings[0], settings[1], settings[4]));
    const Bytes signature = pair.key.sign(abc);
    std::vector<Bytes> forgeries(8 * signature.size(), signature);
    for (std::size_t bit = 0; bit < forgeries.size(); ++bit) {
        forgeries[bit][bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
    }
    forgeries.emplace_back();
    forgeries.emplace_back(signature.begin(), signature.end() - 1);
    forgeries.emplace_back(signature).push_back(0);
    forgeries.push_back(signature);

    std::vector<fsig::Claim> claims;
    for (const Bytes& forgery : forgeries) claims.push_back({{}, abc, forgery});
    std::vector<bool> expected(claims.size());
    expected.back() = true;
    CHECK(pair.verifier.verify_many(claims) == expected);
}

TEST_CASE("sigma_1 must be from 1 to N - 1", "[hw]") {
    // This N leaves room for sigma_1 + N in a signature's bytes.
    Pair pair({"toy", GENERATE("hw-ro", "hw-std(8)")});
    paper::Signature sigma = paper::decode_signature(pair.key.sign(abc), pair.pp.N);
    sigma.sigma1 += pair.pp.N;
    REQUIRE(pair.paper_verify(1, pair.encode(sigma)));
    CHECK_FALSE(pair.verifier.verify({}, abc, pair.encode(sigma)));

    // In hw-ro, a sigma_1 of 0 makes a = 0 whatever the challenge, so anyone could sign.
    for (const ZZ& zero : {ZZ(0), pair.pp.N}) {
        CHECK_FALSE(pair.verifier.verify({}, abc, pair.encode({zero, pair.G(ZZ(0), abc, 1)})));
    }
}

TEST_CASE("hw-std's range check stops (sigma_1 * U~, sigma_2 + e)", "[hw]") {
    Pair pair({"toy", "hw-std(8)"});
    const paper::SecretKey sk = pair.paper_keygen().sk;
    const ZZ& N = pair.pp.N;
    const ZZ root = sk.state.current.back();
    const auto [sigma1, r] = paper::decode_signature(pair.key.sign(abc), N);
    const auto with_r = [&](const ZZ& other) {
        return pair.encode({NTL::MulMod(sigma1, NTL::PowerMod(root, other - r, N), N), other});
    };
    const ZZ largest = NTL::power2_ZZ(127) - NTL::power2_ZZ(32);
    CHECK(pair.verifier.verify({}, abc, with_r(ZZ(0))));
    CHECK(pair.verifier.verify({}, abc, with_r(largest)));
    CHECK_FALSE(pair.verifier.verify({}, abc, with_r(largest + 1)));

    // From r = 0 the forgery fits in a signature's bytes, and needs no secret.
    const ZZ at_zero = paper::decode_signature(with_r(ZZ(0)), N).sigma1;
    const Bytes forgery = pair.encode({NTL::MulMod(at_zero, pair.pk.back(), N), sk.e});
    REQUIRE(forgery == with_r(sk.e));
    CHECK_FALSE(pair.verifier.verify({}, abc, forgery));
}

TEST_CASE("hw-std's r stays in range where half the draws miss it", "[hw]") {
    const auto scheme = make_scheme(
        "hw-std(8)", fsig::Parameters::generate({{256, 34, 33}, fsig::PeriodCount{62}, true}));
    SecretKey key = SecretKey::generate(scheme);
    const RawVerifier verifier(scheme, key.public_key());
    while (!key.spent()) {
        const Period period = key.period();
        CHECK(verifier.verify(period, abc, key.sign(abc)));
    }
}

TEST_CASE("hw-ro's nonce depends on the message, the key, the period and the randomness", "[hw]") {
    std::set<ZZ> nonces;
    std::size_t count = 0;
    for (const std::uint8_t seed : Bytes{1, 2}) {
        Pair pair({"toy", "hw-ro"}, seed);
        for (int period = 0; period < 2; ++period, pair.key.update()) {
            const ZZ s = paper::split_elements(pair.key.save().view(), pair.pp.N)[0];
            for (const Bytes& signature : {Chosen::signature(pair.key, abc, Bytes(32)),
                                           Chosen::signature(pair.key, {}, Bytes(32)),
                                           Chosen::signature(pair.key, abc, Bytes(32, 1)),
                                           pair.key.sign(abc), pair.key.sign(abc)}) {
                const auto [sigma1, sigma2] = paper::decode_signature(signature, pair.pp.N);
                nonces.insert(NTL::MulMod(sigma1, NTL::PowerMod(s, -sigma2, pair.pp.N), pair.pp.N));
                ++count;
            }
        }
    }
    CHECK(nonces.size() == count);

    const auto twins = Pair({"toy", "hw-ro"}).key.sign_many(std::vector<ByteView>(200, abc));
    CHECK(std::set(twins.begin(), twins.end()).size() == twins.size());
}

TEST_CASE("batches give each item its own answer", "[hw]") {
    const char* name = GENERATE("hw-ro", "hw-std");
    const WithThreads threads(GENERATE(1U, 2U));
    const Bytes parameters = toy_parameters(254).encode();
    on_each_backend([&] {
        const auto scheme = make_scheme(name, fsig::Parameters::decode(parameters));
        SecretKey key = SecretKey::generate(scheme);
        const RawVerifier verifier(scheme, key.public_key());
        Random random(1);
        for (const std::size_t count : {0UL, 1UL, 2UL, 9UL, 150UL}) {
            std::vector<Bytes> messages;
            for (std::size_t i = 0; i < count; ++i) messages.push_back(random.bytes(i));
            const std::uint64_t first = key.period().value;
            auto signatures =
                key.sign_many(std::vector<ByteView>(messages.begin(), messages.end()));
            REQUIRE(signatures.size() == count);
            key.update();

            std::vector<fsig::Claim> claims;
            std::vector<bool> expected;
            for (std::size_t i = 0; i < count; ++i) {
                expected.push_back(random.below(3) != 0);
                if (!expected[i] && i % 2 == 0) signatures[i][5] ^= 1;
                if (!expected[i] && i % 2 == 1) signatures[i][0] = 0xff;
                claims.push_back(
                    {Period{first + (scheme->single_sign() ? i : 0)}, messages[i], signatures[i]});
            }
            CHECK(verifier.verify_many(claims) == expected);
        }
    });
}

TEST_CASE("threads can share a verifier while it builds its tables", "[hw]") {
    Pair pair({"toy", "hw-std(8)"});
    const Bytes signature = pair.key.sign(abc);
    std::atomic<int> good{0};
    std::vector<std::thread> threads(4);
    for (auto& thread : threads) {
        thread = std::thread([&] {
            for (int i = 0; i < 20; ++i) good += pair.verifier.verify({}, abc, signature) ? 1 : 0;
        });
    }
    for (auto& thread : threads) thread.join();
    CHECK(good == 80);
}

TEST_CASE("bad public keys and secrets are refused", "[hw]") {
    Pair pair({"toy", GENERATE("hw-ro", "hw-std(8)")});
    const Bytes& good = pair.key.public_key();
    const auto with = [&](std::size_t j, const ZZ& value) {
        Bytes changed = good;
        std::ranges::copy(paper::to_bytes(value, pair.n_bytes), &changed[j * pair.n_bytes]);
        return changed;
    };
    // 2^509 + 1 is divisible by 3.
    Bytes domain(pair.parameters.domain().encoding().begin(),
                 pair.parameters.domain().encoding().end());
    std::ranges::copy(paper::to_bytes(NTL::power2_ZZ(509) + 1, pair.n_bytes), &domain[7]);
    const auto factorable = make_scheme(pair.scheme->name(), fsig::Domain::decode(domain));
    for (std::size_t j = 0; j < pair.pk.size(); ++j) {
        for (const ZZ& trivial : {ZZ(0), ZZ(1), pair.pp.N - 1}) {
            CHECK_ERROR(malformed, "0, 1 or -1", RawVerifier(pair.scheme, with(j, trivial)));
        }
        CHECK_ERROR(malformed, "not below", RawVerifier(pair.scheme, with(j, pair.pp.N + 2)));
        Bytes small(good.size());
        for (std::size_t i = 0; i < pair.pk.size(); ++i)
            small[(i + 1) * pair.n_bytes - 1] = i == j ? 3 : 2;
        CHECK_ERROR(malformed, "shares a factor", RawVerifier(factorable, small));

        const auto secret = pair.key.save();
        CHECK_ERROR(key_mismatch, "period 0",
                    SecretKey::load(pair.scheme, with(j, ZZ(4)), {}, secret.view()).check());
    }
    const Bytes secret = copy_of(pair.key.save());
    CHECK_ERROR(malformed, "bytes", RawVerifier(pair.scheme, ByteView(good).subspan(1)));
    CHECK_ERROR(malformed, "ends inside",
                SecretKey::load(pair.scheme, good, {}, ByteView(secret).subspan(1)));
    CHECK_ERROR(malformed, "not below",
                SecretKey::load(pair.scheme, good, {}, Bytes(secret.size(), 255)));
    CHECK_ERROR(malformed, "spent key", SecretKey::load(pair.scheme, good, Period{30}, secret));
    CHECK_ERROR(malformed, "period 31", SecretKey::load(pair.scheme, good, Period{31}, {}));
    CHECK_ERROR(invalid_argument, "31 bytes", Chosen::key(pair.scheme, Bytes(31)));
    CHECK_ERROR(invalid_argument, "whole parameters", SecretKey::generate(factorable));
}

TEST_CASE("scheme names, and which choices of k are weak or forgeable", "[hw]") {
    const auto parameters = stored_parameters("rsa3072");
    const auto make = [&](const std::string& name) { return make_scheme(name, parameters); };
    CHECK(make("hw-std")->name() == "hw-std(8)");
    CHECK(make(" hw-std ( 16 ) ")->name() == "hw-std(16)");
    CHECK_FALSE(make("hw-std")->weakness());
    CHECK(make("hw-std(4)")->weakness());
    CHECK_FALSE(make_scheme("hw-std", stored_parameters("rsa2048"))->weakness());
    CHECK_FALSE(make_scheme("hw-std(1)", stored_parameters("k1"))->weakness());
    CHECK(make_scheme("hw-std(256)", stored_parameters("k256"))->weakness());

    const auto weakness = [](const char* name, unsigned prime_bits) {
        return fsig::preview_scheme(name, {2048, prime_bits, prime_bits - 1}, fsig::PeriodCount{30})
            ->weakness();
    };
    CHECK(weakness("hw-std(1)", 336));
    CHECK(weakness("hw-std(2)", 130));
    CHECK_ERROR(invalid_argument, "can be forged", weakness("hw-std(2)", 129));
    for (const char* name : {"hw-std(1)", "hw-std(2)"})
        CHECK_ERROR(invalid_argument, "can be forged", make(name));
    for (const char* name : {"hw-std(0)", "hw-std(3)", "hw-std(512)", "hw-std(4294967304)"}) {
        CHECK_ERROR(invalid_argument, "divide 256", make(name));
    }
    for (const char* name : {"hw-std(8,8)", "hw-std(k)", "hw-std(-8)", "hw-std(8(8))",
                             "hw-std(99999999999999999999)"}) {
        CHECK_ERROR(invalid_argument, "write hw-std(k)", make(name));
    }
    CHECK_ERROR(invalid_argument, "no arguments", make("hw-ro(1)"));
    CHECK_ERROR(invalid_argument, "no scheme 'hw'", make("hw"));
    CHECK_ERROR(invalid_argument, "character 1", make(""));
    CHECK_ERROR(invalid_argument, "character 9", make("hw-std(8"));
    CHECK_ERROR(invalid_argument, "character 10", make("hw-std(8))"));
    CHECK_ERROR(invalid_argument, "limit", make(std::string(257, 'a')));
    CHECK_ERROR(invalid_argument, "nested", make("a(a(a(a(a(a(a(a(a(a(a(a(a(a(a(a(a"));
}

TEST_CASE("keys that are made together are the keys of their seeds", "[hw]") {
    Random random(11);
    on_each_backend([&] {
        // The last is cut into groups of six keys.
        for (const auto& [name, count] :
             {std::pair{"hw-ro", 2U}, {"hw-ro", 11U}, {"hw-std(8)", 7U}}) {
            const auto scheme = make_scheme(name, stored_parameters("toy"));
            std::vector<Bytes> seeds;
            while (seeds.size() < count) seeds.push_back(random.bytes(fsig::seed_bytes));
            const auto pairs =
                dynamic_cast<const fsig::detail::OwnScheme&>(*scheme).derive_together(
                    std::vector<ByteView>(seeds.begin(), seeds.end()));
            REQUIRE(pairs.size() == count);
            for (std::size_t i = 0; i < count; ++i) {
                const SecretKey alone = Chosen::key(scheme, seeds[i]);
                CHECK(pairs[i].public_key == alone.public_key());
                CHECK(copy_of(pairs[i].secret->save()) == copy_of(alone.save()));
            }
        }
    });
}

TEST_CASE("generate_many gives that many different keys, of any scheme", "[hw]") {
    const char* name = GENERATE("hw-ro", "mmm(ed25519)", "product(hw-ro,ed25519)");
    const auto scheme = make_scheme(name, stored_parameters("toy"));
    CHECK(SecretKey::generate_many(scheme, 0).empty());
    std::set<Bytes> public_keys;
    for (SecretKey& key : SecretKey::generate_many(scheme, 66)) {
        key.update();
        REQUIRE(RawVerifier(scheme, key.public_key()).verify(Period{1}, abc, key.sign(abc)));
        public_keys.insert(key.public_key());
    }
    CHECK(public_keys.size() == 66);
    const auto stop = [](const fsig::ProgressReport&) { throw std::range_error("stop"); };
    const fsig::ProgressScope scope(stop);
    CHECK_THROWS_AS(SecretKey::generate_many(scheme, 1 << 20), std::range_error);
}

}  // namespace hw_test
