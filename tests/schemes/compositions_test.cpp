#include <atomic>
#include <mutex>
#include <set>
#include <thread>

#include "tests/support/probe.hpp"
#include "tests/support/support.hpp"

namespace compositions_test {

using namespace test;
using fsig::make_scheme;
using fsig::RawVerifier;
using fsig::SecretKey;

TEST_CASE("counts of periods, and which schemes sign once", "[compositions]") {
    const probe::Watch watch;
    const auto parameters = stored_parameters("toy");
    const auto facts = [&](const char* name) {
        const auto scheme = make_scheme(name, parameters);
        return std::to_string(scheme->periods().value) + (scheme->single_sign() ? " once" : "");
    };
    CHECK(facts("sum(hw-ro,isum(2,probe))") == "34");
    CHECK(facts("sum(probe,probe-once)") == "2 once");
    CHECK(facts("sum(hw-std,probe)") == "31 once");
    CHECK(facts("product(hw-std,kes-sum(3))") == "240");
    CHECK(facts("product(hw-ro,probe-once)") == "30 once");
    CHECK(facts("hw-hybrid") == "30");
    CHECK(facts("isum(3,hw-std)") == "240 once");
    CHECK(facts("bmtree(40,probe)") == "1099511627776");
    CHECK(facts("iprod(1,hw-ro)") == "3600");
    CHECK(facts("iprod(4,probe-once)") == "65536 once");
    CHECK(facts("mmm(hw-ro)") == "18446744073709551615");
    CHECK(make_scheme(" hw-hybrid ", parameters)->name() == "product(hw-std(8),ed25519)");
    CHECK(make_scheme("sum(ed25519,mmm(hw-ro))", parameters)->weakness());
}

TEST_CASE("a wrong name gets its position and the nearest right one", "[compositions]") {
    CHECK_ERROR(invalid_argument,
                "character 5: there is no scheme 'ed2519'; the nearest is ed25519",
                make_scheme("mmm(ed2519)"));
    CHECK_ERROR(invalid_argument, "the nearest is mmm", make_scheme("MMM(ed25519)"));
    CHECK_ERROR(invalid_argument, "character 6: write isum(d,A)", make_scheme("isum(ed25519,4)"));
    CHECK_ERROR(invalid_argument, "write sum(A,B)", make_scheme("sum(ed25519)"));
    CHECK_ERROR(invalid_argument, "d is at most 63", make_scheme("isum(64,ed25519)"));
    CHECK_ERROR(invalid_argument, "character 13: hw-ro needs parameters",
                make_scheme("sum(ed25519,hw-ro)"));
    CHECK_ERROR(invalid_argument, "no arguments", make_scheme("hw-hybrid(2)"));
}

TEST_CASE("hopeless schemes are refused with an estimate and a better choice", "[compositions]") {
    for (const char* name :
         {"isum(63,ed25519)", "kes-sum(50)", "mmm(mmm(mmm(mmm(mmm(mmm(mmm(ed25519)))))))"}) {
        INFO(name);
        CHECK_ERROR(too_large, "years; mmm(ed25519)", SecretKey::generate(make_scheme(name)));
    }
    CHECK_ERROR(too_large, "about 4.37 h", SecretKey::generate(make_scheme("isum(18,rsa-3072)")));
    CHECK_ERROR(invalid_argument, "about 1.8e+14 bytes", make_scheme("iprod(40,ed25519)"));
    CHECK_ERROR(invalid_argument, "mmm(ed25519)",
                make_scheme("bmtree(64,bmtree(64,bmtree(64,ed25519)))"));
}

TEST_CASE("a registered name must be new and well formed", "[compositions]") {
    CHECK_ERROR(invalid_argument, "already", fsig::register_scheme(make_scheme("ed25519")));
    CHECK_ERROR(invalid_argument, "cannot be", fsig::register_scheme(make_scheme("mmm(ed25519)")));
    CHECK_ERROR(invalid_argument, "cannot be", fsig::register_scheme(nullptr));
}

TEST_CASE("no changed byte verifies, and every link is checked whichever is wrong",
          "[compositions]") {
    probe::Watch watch;
    int checks = 0;
    watch.on_verify = [&] { ++checks; };
    const std::vector<std::pair<const char*, int>> links{{"sum(isum(2,probe),isum(2,probe))", 1},
                                                         {"isum(3,probe)", 1},
                                                         {"mmm(probe)", 2},
                                                         {"bmtree(3,probe)", 4},
                                                         {"iprod(2,probe)", 4}};
    for (const auto& [name, count] : links) {
        INFO(name);
        auto key = SecretKey::generate(make_scheme(name));
        key.advance_to(Period{5});
        const Bytes signature = key.sign({});
        const RawVerifier warm(key.scheme(), key.public_key());
        REQUIRE(warm.verify(Period{5}, {}, signature));
        for (std::size_t i = 0; i < signature.size(); ++i) {
            Bytes changed = signature;
            changed[i] ^= 1;
            checks = 0;
            REQUIRE_FALSE(
                RawVerifier(key.scheme(), key.public_key()).verify(Period{5}, {}, changed));
            REQUIRE(checks == count);
            REQUIRE_FALSE(warm.verify(Period{5}, {}, changed));
        }
    }
}

TEST_CASE("a verifier remembers a good certificate, and no bad one", "[compositions]") {
    probe::Watch watch;
    int checks = 0;
    watch.on_verify = [&] { ++checks; };
    auto key = SecretKey::generate(make_scheme("mmm(probe)"));
    auto stranger = SecretKey::generate(key.scheme());
    const RawVerifier verifier(key.scheme(), key.public_key());
    const auto cost = [&](SecretKey& signer, std::uint64_t period) {
        signer.advance_to(Period{period});
        checks = 0;
        CHECK(verifier.verify(Period{period}, {}, signer.sign({})) == (&signer == &key));
        return checks;
    };
    CHECK(cost(stranger, 7) == 2);
    CHECK(cost(stranger, 8) == 2);
    CHECK(cost(key, 7) == 2);
    CHECK(cost(key, 14) == 1);
    CHECK(cost(stranger, 14) == 2);
    CHECK(cost(key, 14) == 1);
    CHECK(cost(key, 15) == 2);
}

TEST_CASE("threads can share a verifier that is learning certificates", "[compositions]") {
    auto key = SecretKey::generate(make_scheme("iprod(3,ed25519)"));
    std::vector<Bytes> signatures;
    for (; signatures.size() < 40; key.update()) signatures.push_back(key.sign({}));
    const RawVerifier verifier(key.scheme(), key.public_key());
    std::atomic<int> good = 0;
    {
        std::vector<std::jthread> threads;
        while (threads.size() < 4) {
            threads.emplace_back([&] {
                for (std::size_t p = 0; p < signatures.size(); ++p)
                    good += verifier.verify(Period{p}, {}, signatures[p]) ? 1 : 0;
            });
        }
    }
    CHECK(good == 160);
}

TEST_CASE("tree keygen is shared among the threads, and gives the same key", "[compositions]") {
    probe::Watch watch;
    std::mutex mutex;
    std::set<std::thread::id> workers;
    const auto root = [&](unsigned threads) {
        const WithThreads with(threads);
        workers.clear();
        watch.on_keygen = [&](ByteView) {
            // The first to come waits for the others, however busy the machine is.
            for (int tries = 0; tries < 10000; ++tries) {
                if (const std::scoped_lock lock(mutex);
                    workers.insert(std::this_thread::get_id()), workers.size() >= threads)
                    return;
                std::this_thread::sleep_for(std::chrono::milliseconds(1));
            }
            throw std::runtime_error("the other threads did no work");
        };
        Bytes public_key = make_scheme("isum(12,probe)")->derive(Bytes(32), {}).public_key;
        CHECK(workers.size() == threads);
        return public_key;
    };
    CHECK(root(1) == root(3));
}

TEST_CASE("a secret that kept an erased seed, or is another key's, is refused", "[compositions]") {
    for (const char* name :
         {"isum(2,ed25519)", "bmtree(2,ed25519)", "sum(ed25519,ed25519)", "mmm(ed25519)"}) {
        INFO(name);
        auto key = SecretKey::generate(make_scheme(name));
        key.update();
        Bytes secret = copy_of(key.save());
        const Bytes other = SecretKey::generate(key.scheme()).public_key();
        CHECK_ERROR(key_mismatch, "",
                    SecretKey::load(key.scheme(), other, Period{1}, secret).check());
        secret[0] = 1;
        CHECK_ERROR(malformed, "should have been erased",
                    SecretKey::load(key.scheme(), key.public_key(), Period{1}, secret));
    }
}

TEST_CASE("a key file jumps without stops that would only add work", "[compositions]") {
    const probe::Watch watch;
    const Folder folder;
    fsig::generate_key_files(folder / "k.key", folder / "k.pub", std::nullopt,
                             {.scheme = "product(bmtree(30,probe),isum(8,probe))"});
    auto signer = fsig::Signer::open(folder / "k.key", {.save_interval = {}});
    const std::uint64_t before = watch.keygens;
    signer.advance_to(Period{1UL << 37});
    CHECK(watch.keygens - before < 2000);
}

}  // namespace compositions_test
