// Runs under Valgrind's memcheck with every secret marked undefined, so that it reports any branch
// or address that depends on one. The library is linked as it ships, but for `fsig_declassify`.

#include <valgrind/memcheck.h>

#include <cstdio>
#include <numeric>

#include "fsig/fsig.hpp"
#include "sequencer/primes/prime_search.hpp"
#include "sequencer/setup/fold.hpp"
#include "sequencer/setup/proof/trapdoor_prover.hpp"
#include "src/access.hpp"
#include "src/arith/safe_primes.hpp"
#include "src/secret/random.hpp"
#include "src/sodium.hpp"

using namespace fsig;
using namespace fsig::detail;

namespace test {
extern const Backend emulated_ifma;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
extern "C" {
decltype(randombytes_buf) __real_randombytes_buf;

/// Every secret starts here.
void __wrap_randombytes_buf(void* out, std::size_t size) {
    __real_randombytes_buf(out, size);
    VALGRIND_MAKE_MEM_UNDEFINED(out, size);
}

void __wrap_fsig_declassify(const void* bytes, std::size_t size) {
    VALGRIND_MAKE_MEM_DEFINED(bytes, size);
}
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

namespace {

int failures = 0;

void expect(bool good, const std::string& what) {
    std::printf("%s: %s, %s\n", good ? "ok" : "FAILED", std::string(backend()).c_str(),
                what.c_str());
    failures += good ? 0 : 1;
}

unsigned reports_from(const std::function<void()>& action) {
    const auto before = VALGRIND_COUNT_ERRORS;
    action();
    return VALGRIND_COUNT_ERRORS - before;
}

/// A check of a secret that has lost its mark would pass whatever the code did.
bool marked(ByteView secret) {
    Bytes bits(secret.size());
    return VALGRIND_GET_VBITS(secret.data(), bits.data(), bits.size()) == 1 &&
           std::ranges::count(bits, 0xff) >= 16;
}

void check_life(const SchemePtr& scheme) {
    bool stayed_marked = true;
    const unsigned reports = reports_from([&] {
        SecretKey key = SecretKey::generate(scheme);
        key = SecretKey::load(scheme, key.public_key(), key.period(), key.save().view());
        key.check();
        for (const Period period : {Period{0}, Period{2}, Period{3}, Period{7}}) {
            if (period >= scheme->periods().end()) break;
            if (period == Period{3}) key.prepare_update();
            key.advance_to(period);
            stayed_marked = stayed_marked && marked(key.save().view());
            static_cast<void>(key.sign(bytes_of("alone")));
        }
        if (!scheme->single_sign())
            static_cast<void>(key.sign_many(std::vector(9, bytes_of("one of many"))));
    });
    expect(reports == 0 && stayed_marked, scheme->name());
}

void check_many_keys(const SchemePtr& scheme) {
    bool stayed_marked = true;
    const unsigned reports = reports_from([&] {
        for (const SecretKey& key : SecretKey::generate_many(scheme, 3))
            stayed_marked = stayed_marked && marked(key.save().view());
    });
    expect(reports == 0 && stayed_marked, "many keys of " + scheme->name());
}

void check_setup() {
    bool stayed_marked = false;
    const unsigned reports = reports_from([&] {
        constexpr unsigned levels = 5;
        Numbers factors = random_safe_primes(2, 192, {});
        stayed_marked = marked(factors.raw_bytes());
        Fold fold(factors[0], factors[1], 192, levels, Fold::Check::yes);
        const PrimeHash hash(128, Bytes(PrimeHash::key_bytes(128)));
        const auto give_primes_to = [&](auto& taker) {
            for (unsigned level = 1; level <= levels; ++level) {
                std::vector<std::uint64_t> indices(std::size_t{1} << level);
                std::iota(indices.begin(), indices.end(), indices_for(level - 1) + 1);
                taker.absorb(level, inside(hash).primes_var(indices));
            }
        };
        give_primes_to(fold);
        Numbers g = fold.random_generator();
        const Domain domain = make_domain({384, 128, 127}, levels, fold.modulus().value(), hash);
        auto state = seq_setup_from_blocks(inside(domain).inputs, fold.blocks(g[0]), 1);
        const Claims claims(
            Access::wrap<Parameters>(ParametersData{domain, std::move(g), std::move(state)}));

        const LimbView order = fold.products().modulus().value();
        stayed_marked =
            stayed_marked &&
            marked({reinterpret_cast<const std::uint8_t*>(order.data()), order.size_bytes()});
        TrapdoorProver prover(claims, fold.products());
        give_primes_to(prover);
        static_cast<void>(prover.proof());
    });
    expect(reports == 0 && stayed_marked, "safe primes, the fold and the trapdoor prover");
}

void check_sequencer(const Parameters& parameters) {
    bool stayed_marked = false;
    const unsigned reports = reports_from([&] {
        const SecretBuffer u = random_secret(parameters.generator().size());
        const SecretBuffer saved =
            Sequencer::from_parameters(parameters).shifted(std::array{u.view()}).save();
        Sequencer sequencer =
            Sequencer::load(Sequencer::definition_of(parameters.domain()), saved.view());
        sequencer.update();
        const SecretBuffer exponent = random_secret(20);
        static_cast<void>(
            sequencer.randomized(2).spend(std::array{exponent.view(), exponent.view()}));
        static_cast<void>(sequencer.public_values());
        stayed_marked = marked(sequencer.current()[0].view());
    });
    expect(reports == 0 && stayed_marked, "a sequencer, saved and loaded");
}

void check_planted_leaks(const SchemePtr& scheme) {
    SecretKey key = SecretKey::generate(scheme);
    key.update();
    const SecretBuffer secret = key.save();
    const std::uint8_t byte = secret.data()[20];
    static volatile int table[256];
    std::puts("Two planted leaks follow.");
    expect(reports_from([&] { table[0] = table[byte]; }) > 0, "a planted lookup is caught");
    expect(reports_from([&] {
               if (byte % 2 == 0) table[1] = 1;
           }) > 0,
           "a planted branch is caught");
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2 || RUNNING_ON_VALGRIND == 0) {
        std::puts("usage: valgrind fsig-constant-time PARAMETERS");
        return 2;
    }
    set_threads(1);
    for (const std::string_view name : available_backends()) {
        set_backend(name);
        check_setup();
        const Parameters parameters = read_parameters(argv[1]);
        check_sequencer(parameters);
        for (const char* scheme :
             {"hw-ro", "hw-std(4)", "dsa-2048", "wots-sha256", "wots-shake256"})
            check_life(make_scheme(scheme, parameters));
        check_many_keys(make_scheme("hw-ro", parameters));
    }
    // Valgrind cannot run AVX-512, so that back end's kernels run on stand-ins for its
    // instructions.
    const Backend& real = current_backend();
    use_backend(test::emulated_ifma);
    check_life(make_scheme("hw-ro", read_parameters(argv[1])));
    use_backend(real);
    for (const char* scheme : {"rsa-2048", "mmm(ed25519)", "bmtree(3,ed25519)", "iprod(2,ed25519)",
                               "kes-sum(3)", "isum(3,wots-sha256)"}) {
        check_life(make_scheme(scheme));
    }
    check_planted_leaks(make_scheme("hw-ro", read_parameters(argv[1])));
    return failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::puts(error.what());
    return 2;
}
