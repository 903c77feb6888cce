#include <algorithm>

#include "reference/bridge.hpp"
#include "sequencer/setup/fold.hpp"
#include "src/arith/safe_primes.hpp"
#include "tests/support/integers.hpp"
#include "tests/support/tuples.hpp"

namespace setup_test {

using namespace test;
using fsig::Parameters;
using fsig::PeriodCount;
using fsig::Profile;

namespace {

/// The encoding ends with g, Y, the current root and the tuples.
paper::Elements stored_elements(const Parameters& parameters) {
    const Bytes encoding = parameters.encode();
    const std::size_t head = 4 + parameters.domain().encoding().size() + 1;
    return paper::split_elements(ByteView(encoding).subspan(head),
                                 paper::from_bytes(parameters.domain().modulus()));
}

}  // namespace

TEST_CASE("the trapdoor gives the state that SeqSetup gives without one", "[setup]") {
    const unsigned levels = GENERATE(1U, 2U, 3U, 6U);
    on_each_backend([&] {
        const Parameters parameters = toy_parameters((2U << levels) - 2);
        const fsig::Domain& domain = parameters.domain();
        const paper::ZZ N = paper::from_bytes(domain.modulus());
        const paper::ZZ g = paper::from_bytes(parameters.generator());
        const paper::Hash H = paper::HashToPrime(127, domain.prime_hash().key());
        const paper::State state =
            paper::SeqSetup(N, domain.periods().value, H, paper::Elements{g});

        paper::Elements expected{g, NTL::PowerMod(state.current[0], H(1), N), state.current[0]};
        for (const auto& level : state.S) {
            for (const auto& tuple : level) expected.push_back(tuple.w[0]);
        }
        CHECK(stored_elements(parameters) == expected);
        CHECK(NTL::NumBits(N) == 512);
    });
}

TEST_CASE("a setup of many chunks counts every index once", "[setup]") {
    const WithThreads threads(GENERATE(1U, 3U));
    std::vector<std::string> stages;
    fsig::ProgressReport last;
    const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
        if (stages.empty() || stages.back() != report.stage) stages.emplace_back(report.stage);
        last = report;
    });
    const Parameters parameters = Parameters::generate({{256, 40, 39}, PeriodCount{1 << 15}, true});
    const fsig::Domain& domain = parameters.domain();
    CHECK(stages.back() == "hashing periods to primes");
    CHECK((last.done == 32766 && last.total == 32766));

    const Bytes g = parameters.generator();
    const auto slow = fsig::Sequencer::setup(
        {domain.modulus(), 32766, fsig::Sequencer::hash_to_primes(domain.prime_hash())},
        std::array{ByteView(g)});
    const paper::Elements stored = stored_elements(parameters);
    const auto tuples = tuples_of(slow, 32766);
    REQUIRE(stored.size() == 3 + tuples.size());
    for (std::size_t i = 0; i < tuples.size(); ++i) {
        CHECK(stored[3 + i] == paper::from_bytes(tuples[i].values[0].view()));
    }
}

TEST_CASE("g generates the squares", "[setup]") {
    using namespace fsig::detail;
    const Numbers factors = random_safe_primes(2, 129, {});
    const auto primes = integers_of(factors);
    const Integer n = primes[0] * primes[1];
    const Fold fold(factors[0], factors[1], 129, 1);
    CHECK(integer_from_var(fold.modulus().value()) == n);
    for (int i = 0; i < 20; ++i) {
        const Integer g = integers_of(fold.random_generator())[0];
        CHECK(power(g, (primes[0] / 2) * (primes[1] / 2), n) == 1);
        CHECK((power(g, primes[0] / 2, n) != 1 && power(g, primes[1] / 2, n) != 1));
    }
}

TEST_CASE("a setup stops when its progress callback throws", "[setup]") {
    const bool in_search = GENERATE(false, true);
    const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
        if ((report.total != 0) == in_search) throw std::range_error("");
    });
    CHECK_THROWS_AS(
        Parameters::generate(
            {{in_search ? 256U : 4096U, 64, 63}, PeriodCount{std::uint64_t{1} << 40}, true}),
        std::range_error);
}

TEST_CASE("a power of two loses two periods, and other counts round up", "[setup]") {
    const auto periods = [](std::uint64_t wanted) {
        return fsig::setup_periods(PeriodCount{wanted}).value;
    };
    const std::vector<std::pair<std::uint64_t, std::uint64_t>> cases{{1, 2},
                                                                     {2, 2},
                                                                     {3, 6},
                                                                     {4, 2},
                                                                     {5, 6},
                                                                     {6, 6},
                                                                     {7, 14},
                                                                     {8, 6},
                                                                     {15, 30},
                                                                     {1000, 1022},
                                                                     {1022, 1022},
                                                                     {1023, 2046},
                                                                     {1 << 20, 1048574}};
    for (const auto& [wanted, given] : cases) CHECK(periods(wanted) == given);
    CHECK(periods(fsig::max_setup_periods.value) == fsig::max_setup_periods.value - 2);
    CHECK_ERROR(invalid_argument, "out of range", periods(0));
    CHECK_ERROR(invalid_argument, "out of range", periods(fsig::max_setup_periods.value - 1));
    CHECK_ERROR(invalid_argument, "out of range", periods(fsig::max_setup_periods.value + 1));
}

TEST_CASE("profiles, and which are weak", "[setup]") {
    const PeriodCount many{std::uint64_t{1} << 32};
    CHECK(Profile() == Profile{3072, 128, 127});
    CHECK(Profile::named("rsa3072") == Profile());
    CHECK(Profile::named("rsa2048") == Profile{2048, 113, 112});
    CHECK(Profile::named("paper") == Profile{2048, 81, 80});
    CHECK(Profile{2048, 337, 336}.name() == "custom");
    CHECK_ERROR(invalid_argument, "rsa3072", Profile::named("rsa1024"));

    CHECK_FALSE(Profile().weakness(many));
    CHECK_FALSE(Profile::named("rsa2048").weakness(many));
    CHECK(Profile::named("rsa2048").weakness(PeriodCount{many.value << 2}));
    for (const Profile& weak : {Profile::named("paper"), Profile{2046, 128, 127},
                                Profile{3072, 112, 111}, Profile{3072, 128, 111}}) {
        CHECK_ERROR(weak, "fewer than", Parameters::generate({.profile = weak}));
    }
    for (const Profile& bad :
         {Profile{254, 64, 63}, Profile{8194, 128, 127}, Profile{2049, 128, 127},
          Profile{2048, 31, 30}, Profile{2048, 513, 512}, Profile{2048, 1024, 512},
          Profile{2048, 1026, 512}, Profile{8192, 4097, 512}, Profile{256, 127, 126},
          Profile{2048, 128, 128}, Profile{2048, 128, 15}}) {
        CHECK_ERROR(invalid_argument, "out of range",
                    Parameters::generate({.profile = bad, .allow_weak = true}));
    }
}

TEST_CASE("parameters have one encoding, and nonsense in it is refused", "[setup]") {
    const Parameters parameters = stored_parameters("toy");
    const Bytes good = parameters.encode();
    CHECK(Parameters::decode(good).encode() == good);
    for (std::size_t size = 0; size < good.size(); size += 7) {
        CHECK_ERROR(malformed, "ends inside", Parameters::decode(ByteView(good).first(size)));
    }
    const auto with = [&](std::size_t at, ByteView bytes) {
        Bytes changed = good;
        changed.resize(std::max(good.size(), at + bytes.size()));
        std::ranges::copy(bytes, &changed[at]);
        return Parameters::decode(changed);
    };
    const Bytes n = parameters.domain().modulus();
    const std::size_t g_at = 4 + parameters.domain().encoding().size() + 1;
    CHECK_ERROR(malformed, "stray", with(good.size(), Bytes{0}));
    CHECK_ERROR(malformed, "65535 bits", with(4, Bytes{255, 255}));
    CHECK_ERROR(malformed, "primes of 0", with(6, Bytes{0, 0}));
    CHECK_ERROR(malformed, "challenge of 128", with(8, Bytes{0, 128}));
    CHECK_ERROR(malformed, "0 levels", with(10, Bytes{0}));
    CHECK_ERROR(malformed, "48 levels", with(10, Bytes{48}));
    CHECK_ERROR(malformed, "odd number", with(11, Bytes{0x7f}));
    CHECK_ERROR(malformed, "odd number", with(10 + n.size(), Bytes{2}));
    CHECK_ERROR(unsound, "do not agree", with(11 + n.size(), Bytes(8)));
    CHECK_ERROR(unsupported, "newer", with(g_at - 1, Bytes{9}));

    const paper::ZZ N = paper::from_bytes(n);
    for (std::size_t at = g_at; at < good.size(); at += n.size()) {
        for (const paper::ZZ& trivial : {paper::ZZ(0), paper::ZZ(1), N - 1}) {
            CHECK_ERROR(malformed, "0, 1 or -1", with(at, paper::to_bytes(trivial, n.size())));
        }
        CHECK_ERROR(malformed, "not below", with(at, n));
        if (at > g_at) CHECK_ERROR(unsound, "do not agree", with(at + 9, Bytes(8)));
    }
}

TEST_CASE("a level that was swapped for another changes the parameters' fingerprint", "[setup]") {
    // With g in the top level's place, a key would hold g^u, and with it every period's root.
    // Nothing short of an audit shows that, so the fingerprint must.
    const Parameters parameters = stored_parameters("toy");
    const fsig::Domain& domain = parameters.domain();
    const Bytes g = parameters.generator();
    const paper::ZZ twin =
        NTL::PowerMod(paper::from_bytes(g), paper::from_bytes(domain.prime_hash().prime(23)),
                      paper::from_bytes(domain.modulus()));
    Bytes edited = parameters.encode();
    std::ranges::copy(paper::to_bytes(twin, g.size()), edited.end() - 2 * std::ssize(g));
    std::ranges::copy(g, edited.end() - std::ssize(g));
    CHECK(Parameters::decode(edited).fingerprint() != parameters.fingerprint());
}

TEST_CASE("a setup survives a change of back end", "[setup]") {
    const std::string_view fastest = fsig::backend();
    const auto change = [](const fsig::ProgressReport& report) {
        fsig::set_backend("portable");
        REQUIRE(report.done < 50000);
    };
    const WithThreads threads(1);
    const fsig::ProgressScope scope(change);
    CHECK(Parameters::generate({{512, 64, 63}, PeriodCount{6}, true}).domain().periods().value ==
          6);
    fsig::set_backend(fastest);
}

}  // namespace setup_test
