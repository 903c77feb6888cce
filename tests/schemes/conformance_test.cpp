#include "tests/support/conformance.hpp"

#include <set>

#include "fsig/hazmat.hpp"
#include "tests/support/nestings.hpp"
#include "tests/support/probe.hpp"

namespace conformance_test {

using namespace test;
using fsig::make_scheme;

TEST_CASE("every leaf conforms", "[conformance]") {
    Random random(1);
    for (const char* name : {"ed25519", "ecdsa-p256", "dsa-2048", "rsa-2048", "rsa-3072"}) {
        check_conformance(make_scheme(name), random);
    }
}

TEST_CASE("every composition conforms", "[conformance]") {
    Random random(2);
    for (const char* name :
         {"sum(ed25519,ecdsa-p256)", "sum(isum(2,dsa-2048),rsa-2048)", "isum(0,ed25519)",
          "isum(5,ed25519)", "product(isum(2,ecdsa-p256),sum(ed25519,isum(1,ed25519)))",
          "bmtree(0,ed25519)", "bmtree(4,ed25519)", "bmtree(2,ecdsa-p256)", "iprod(0,ed25519)",
          "iprod(2,ed25519)", "mmm(ed25519)", "kes-sum(0)", "kes-sum(6)", "kes-compact(0)",
          "kes-compact(4)", "product(kes-sum(2),kes-compact(1))"}) {
        check_conformance(make_scheme(name), random);
    }
}

TEST_CASE("KES conforms beyond the leaves that it keeps in memory", "[conformance]") {
    Random random(7);
    check_conformance(make_scheme("kes-compact(10)"), random, 300);
}

TEST_CASE("the HW schemes conform, alone and inside others", "[conformance]") {
    Random random(3);
    const auto parameters = toy_parameters(6);
    for (const char* name :
         {"hw-ro", "hw-std", "hw-hybrid", "sum(hw-ro,hw-ro)", "sum(hw-std,ed25519)",
          "product(hw-ro,hw-std(16))", "isum(2,hw-ro)", "bmtree(2,hw-std)", "mmm(hw-ro)"}) {
        check_conformance(make_scheme(name, parameters), random, 40);
    }
    for (const char* name : {"hw-ro", "hw-std", "hw-hybrid"}) {
        check_conformance(make_scheme(name, stored_parameters("rsa2048")), random);
    }
}

TEST_CASE("trees conform across their layers, and at the greatest counts", "[conformance]") {
    const probe::Watch watch;
    Random random(4);
    check_conformance(make_scheme("isum(10,probe)"), random, 1024);
    check_conformance(make_scheme("isum(17,probe-once)"), random, 10);
    check_conformance(make_scheme("mmm(probe-once)"), random, 1100);
    for (const char* name :
         {"bmtree(64,probe)", "bmtree(63,isum(2,probe))", "iprod(6,probe-once)", "iprod(7,probe)",
          "sum(bmtree(64,probe),probe)", "sum(probe,bmtree(64,probe))",
          "product(bmtree(40,probe),bmtree(40,probe))", "isum(3,bmtree(63,probe))"}) {
        CHECK(make_scheme(name)->periods().value == ~std::uint64_t{0});
        check_conformance(make_scheme(name), random, 5);
    }
}

TEST_CASE("random nestings conform", "[conformance]") {
    const probe::Watch watch;
    const auto parameters = toy_parameters(2);
    Random random(5);
    std::set<std::string> checked;
    for (int round = 0; round < 80; ++round) {
        const auto scheme = make_scheme(
            random_nesting(
                random, 3,
                {"probe", "probe", "probe-once", "probe-once", "ed25519", "kes-sum(1)", "hw-ro"}),
            parameters);
        if (scheme->estimate().keygen_seconds >= 0.01) continue;
        check_conformance(scheme, random, 40);
        checked.insert(scheme->name());
    }
    // If the estimates change, the filter must still leave many nestings, and every kind of part.
    CHECK(checked.size() >= 50);
    for (const char* part :
         {"sum(", "product(", "isum(", "bmtree(", "iprod(", "mmm(", "kes-sum(", "hw-ro"}) {
        INFO(part);
        CHECK(std::ranges::any_of(checked, [&](const std::string& name) {
            return name.find(part) != std::string::npos;
        }));
    }
}

TEST_CASE("a move that fails at any step changes nothing", "[conformance]") {
    probe::Watch watch;
    const WithThreads one(1);
    Random random(6);
    int steps_left = -1;
    const auto step = [&](auto... /*anything*/) {
        if (steps_left-- == 0) throw std::bad_alloc();
    };
    watch.on_keygen = step;
    watch.on_sign = step;

    int failures = 0;
    for (int round = 0; round < 60; ++round) {
        const auto scheme = make_scheme(random_nesting(random, 3, {"probe", "probe-once"}));
        if (scheme->estimate().keygen_seconds > 200 * probe::keygen_seconds) continue;
        INFO(scheme->name());
        auto key = fsig::hazmat::Chosen::key(scheme, random.bytes(fsig::seed_bytes));
        for (Period target{1}; target.value < std::min<std::uint64_t>(scheme->periods().value, 20);
             target.value += 1 + random.below(4)) {
            const Bytes before = copy_of(key.save());
            auto twin = fsig::SecretKey::load(scheme, key.public_key(), key.period(), before);
            twin.advance_to(target);
            for (int steps = 0; key.period() != target; steps += 1 + steps / 8) {
                steps_left = steps;
                try {
                    key.advance_to(target);
                } catch (const std::bad_alloc&) {
                    ++failures;
                    REQUIRE(copy_of(key.save()) == before);
                }
            }
            steps_left = -1;
            REQUIRE(copy_of(key.save()) == copy_of(twin.save()));
        }
    }
    CHECK(failures > 500);
}

TEST_CASE("a single-sign key that has signed and failed to move does not sign again",
          "[conformance]") {
    probe::Watch watch;
    auto key = fsig::SecretKey::generate(make_scheme("isum(2,probe-once)"));
    watch.on_keygen = [](ByteView) { throw std::bad_alloc(); };
    CHECK_THROWS_AS(key.sign(fsig::bytes_of("one")), std::bad_alloc);
    watch.on_keygen = {};
    CHECK_ERROR(period_passed, "has signed in period 0", key.sign(fsig::bytes_of("two")));
    key.update();
    CHECK(fsig::RawVerifier(key.scheme(), key.public_key()).verify(Period{1}, {}, key.sign({})));
}

}  // namespace conformance_test
