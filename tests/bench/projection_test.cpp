// The benchmark's extrapolations, against whole lives at small sizes. Work is counted, not timed.

#include "bench/compare/projection.hpp"

#include <numeric>

#include "bench/rivals/rivals.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace projection_test {

using namespace test;

namespace {

fsig::SchemePtr named(const std::string& name) {
    if (std::ranges::count(fsig::list_schemes(), "bliss-ii", &fsig::SchemeListing::usage) == 0)
        rivals::register_all({512, 128, 127});
    return fsig::make_scheme(name, stored_parameters("toy"));
}

/// A walk whose "seconds" are the Ed25519 keys that it makes.
bench::Lifetime counted_walk(const fsig::SchemePtr& scheme, std::uint64_t periods) {
    const WithThreads one(1);
    double count = 0;
    const hooks::Set counting(hooks::ed25519_keygen, [&] { ++count; });
    bench::Lifetime life{.subject = {scheme->name(), scheme}, .walked = periods};
    const auto key = scheme->derive(Bytes(fsig::seed_bytes), {}).secret;
    life.keygen.median = std::exchange(count, 0);
    for (std::uint64_t period = 1; period < periods; ++period) {
        key->advance_to(Period{period}, {});
        life.updates.push_back(std::exchange(count, 0));
    }
    life.update.median =
        std::reduce(life.updates.begin(), life.updates.end()) / static_cast<double>(periods - 1);
    life.worst_update.median = std::ranges::max(life.updates);
    return life;
}

}  // namespace

TEST_CASE("a short walk of a small key gives the costs of a larger key's whole life",
          "[projection]") {
    const auto [model, real, life] = GENERATE(table<const char*, const char*, std::uint64_t>({
        {"kes-compact(11)", "kes-compact(11)", 2048},
        {"isum(7,ed25519)", "isum(11,ed25519)", 2048},
        {"isum-paper(7,ed25519)", "isum-paper(11,ed25519)", 2048},
        {"product(isum(4,ed25519),isum(4,ed25519))", "product(isum(2,ed25519),isum(9,ed25519))",
         2048},
        {"bmtree(11,ed25519)", "bmtree(11,ed25519)", 2048},
        {"mmm(ed25519)", "mmm(ed25519)", 2047},
        {"product(isum(5,ed25519),isum(5,ed25519))", "mmm(ed25519)", 2047},
        {"mmm-paper(4,ed25519)", "mmm-paper(4,ed25519)", 2047},
        {"sum(bmtree(6,ed25519),isum(10,ed25519))", "sum(bmtree(6,ed25519),isum(10,ed25519))",
         1088},
    }));
    INFO(real);
    const bench::Lifetime whole = counted_walk(named(real), life);
    const bench::Projection guess =
        bench::project(counted_walk(named(model), 33), *named(real), life);
    for (const auto& [guessed, counted] : {std::pair{guess.keygen, whole.keygen},
                                           {guess.update, whole.update},
                                           {guess.worst_update, whole.worst_update}}) {
        CHECK(guessed.value > counted.median / 1.35);
        CHECK(guessed.value < counted.median * 1.35);
    }
    CHECK(guess.worst_update.basis == bench::Basis::extrapolated);
}

TEST_CASE("the samples of a long HW life give the mean and the worst of all its updates",
          "[projection]") {
    const fsig::SchemePtr scheme = bench::subject_named(GENERATE("hw-ro", "hw-hybrid"),
                                                        {512, 128, 127}, fsig::PeriodCount{2048})
                                       .scheme;
    // The estimates count the sequencer's exponentiations.
    const auto walk = [&](std::uint64_t periods) {
        bench::Lifetime life{.subject = {"", scheme}, .walked = periods};
        life.keygen.median = scheme->estimate().keygen_seconds;
        for (std::uint64_t period = 1; period < periods; ++period) {
            const double seconds = scheme->move_seconds(Period{period - 1}, Period{period});
            life.update.median += seconds / static_cast<double>(periods - 1);
            life.worst_update.median = std::max(life.worst_update.median, seconds);
        }
        return life;
    };
    const bench::Projection guess = bench::project(walk(9), *scheme, 2046);
    CHECK(std::abs(guess.update.value / walk(2046).update.median - 1) < 0.05);
    CHECK(std::abs(guess.worst_update.value / walk(2046).worst_update.median - 1) < 0.05);
}

TEST_CASE("a scheme's slow steps include its slowest, wherever its life ends", "[projection]") {
    for (const char* name :
         {"hw-ro", "hw-hybrid", "kes-sum(10)", "isum(10,ed25519)", "bmtree(3,hw-ro)",
          "isum(4,hw-ro)", "product(isum(4,ed25519),hw-ro)", "product(kes-sum(9),ed25519)",
          "product(hw-ro,isum(3,ed25519))", "sum(hw-ro,kes-sum(9))", "mmm(ed25519)", "mmm(hw-ro)",
          "iprod(4,ed25519)", "mmm-paper(4,ed25519)",
          "product(mmm-paper(4,ed25519),isum(1,ed25519))", "krawczyk(4,hw-ro)",
          "frog-flat(ed25519)"}) {
        const fsig::SchemePtr scheme = named(name);
        const auto step = [&](Period into) {
            return scheme->move_seconds(Period{into.value - 1}, into);
        };
        double slowest = 0;
        for (Period last{1}; last.value < std::min<std::uint64_t>(scheme->periods().value, 600);
             ++last.value) {
            slowest = std::max(slowest, step(last));
            if (last.value % 13 != 3) continue;
            INFO(name << " up to " << last.value);
            double found = 0;
            for (const Period period : scheme->slow_steps(last)) {
                REQUIRE((period.value >= 1 && period <= last));
                found = std::max(found, step(period));
            }
            REQUIRE(found >= 0.7 * slowest);
        }
    }
}

TEST_CASE("the paper's tree has the keys of ours, a small state, and half its depth in each update",
          "[projection]") {
    const auto theirs = named("isum-paper(8,ed25519)")->derive(Bytes(fsig::seed_bytes), {});
    const auto ours = named("isum(8,ed25519)")->derive(Bytes(fsig::seed_bytes), {});
    CHECK(theirs.public_key == ours.public_key);
    CHECK(theirs.secret->save().size() == 8 * 64 + 32 + 4 + 32);
    const bench::Lifetime life = counted_walk(named("isum-paper(8,ed25519)"), 256);
    CHECK(life.worst_update.median == 128);
    CHECK(life.update.median == 4.0 * 256 / 255);
    CHECK(named("mmm-paper(3,ed25519)")->periods().value == 255);
    // The flat list saves the upper key and its path.
    CHECK(named("frog-flat(wots-sha256)")->signature_bytes({}) ==
          named("frog")->signature_bytes({}) - 7UL * 32);
}

TEST_CASE("a key counts what it caches, and a scheme says whether it is post-quantum",
          "[projection]") {
    const auto cached = [](const char* name) {
        return named(name)->derive(Bytes(fsig::seed_bytes), {}).secret->cached_bytes();
    };
    CHECK(cached("isum(9,ed25519)") == 0);
    CHECK(cached("kes-sum(10)") == 256UL * 32);
    CHECK(cached("product(kes-sum(3),sum(bmtree(1,isum(1,kes-sum(2))),ed25519))") ==
          (8 + 4) * 32UL);
    for (const char* name :
         {"frog", "frog-star", "bmtree(2,ml-dsa-44)", "mmm(bliss-ii)", "frog-flat(wots-sha256)"})
        CHECK(named(name)->post_quantum());
    for (const char* name : {"hw-ro", "kes-sum(2)", "sum(frog,ed25519)", "product(ed25519,frog)",
                             "product(frog,ed25519)"})
        CHECK_FALSE(named(name)->post_quantum());
}

}  // namespace projection_test
