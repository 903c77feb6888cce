// How the benchmark treats noise, and the sizes that it computes. No test here asserts a speed.

#include <thread>

#include "bench/compare/lifetime.hpp"
#include "bench/compare/secret_sizes.hpp"
#include "bench/rivals/paper_trees/paper_trees.hpp"
#include "bench/timing/race.hpp"
#include "tests/support/support.hpp"

namespace measuring_test {

using namespace test;
using bench::Sample;
using bench::Timing;

namespace {

/// Leaves the CPU for far longer than any operation here takes, as a busy machine would make it.
void lose_the_cpu() {
    std::this_thread::sleep_for(std::chrono::milliseconds(25));
}

}  // namespace

TEST_CASE("a timing leaves out disturbed samples, and is noisy if the rest do not agree",
          "[measuring]") {
    const Sample quiet{1.0, 0.01};
    const Sample interrupted{40.0, 39.0};
    const Timing mended = Timing::of({interrupted, quiet, interrupted, quiet, interrupted});
    CHECK((mended.median == 1 && mended.most == 1 && !mended.noisy));

    CHECK_FALSE(Timing::of({quiet}).noisy);
    CHECK(Timing::of({interrupted}).noisy);
    CHECK(Timing::of({interrupted, interrupted, interrupted}).noisy);
    CHECK(Timing::of({interrupted, quiet, interrupted}).noisy);

    // A neighbour on the host slows the CPU without taking it away.
    const Sample slowed{1.5, 0};
    CHECK(Timing::of({quiet, slowed, quiet}).noisy);
    CHECK_FALSE(Timing::of({quiet, slowed, quiet, quiet, quiet}).noisy);
    CHECK(Timing::of({quiet, slowed, quiet, slowed, quiet, slowed}).noisy);
}

TEST_CASE("a race measures a noisy entrant again, and flags it if it stays so", "[measuring]") {
    unsigned runs = 0;
    const auto run = [&] {
        ++runs;
        lose_the_cpu();
    };
    const std::vector entrants{bench::Entrant{run}};
    CHECK(bench::race(entrants, 2, 0, bench::Noise::measure_again)[0].noisy);
    CHECK(runs == 2 + bench::most_repeats);
    runs = 0;
    static_cast<void>(bench::race(entrants, 2, 0, bench::Noise::ignore));
    CHECK(runs == 2);
}

TEST_CASE("a noisy key gets more runs, as far as the spare time allows", "[measuring]") {
    // Each step of a keygen reports its progress, and so is interrupted.
    const fsig::ProgressScope interrupt([](const fsig::ProgressReport&) { lose_the_cpu(); });
    const std::vector<bench::Subject> subjects{{"tree", fsig::make_scheme("isum(7,ed25519)")}};
    const auto again = bench::measure(subjects, {.runs = 1, .walk = 2, .spare_seconds = 1000});
    CHECK(again[0].keygen.noisy);
    CHECK(again[0].runs == 1 + bench::most_repeats);
    const auto once = bench::measure(subjects, {.runs = 1, .walk = 2, .spare_seconds = 0});
    CHECK(once[0].keygen.noisy);
    CHECK(once[0].runs == 1);
}

TEST_CASE("the computed size of a secret key is its real size, in every period", "[measuring]") {
    using fsig::make_scheme;
    namespace paper = rivals::paper_trees;
    const fsig::SchemePtr leaf = make_scheme("ed25519");
    for (const fsig::SchemePtr& scheme :
         {make_scheme("isum(10,ed25519)"), make_scheme("mmm(ed25519)"),
          make_scheme("iprod(3,ed25519)"), make_scheme("product(isum(3,ed25519),isum(7,ed25519))"),
          paper::make_isum(5, leaf), paper::make_mmm(2, leaf)}) {
        INFO(scheme->name());
        bench::SecretSizes sizes(scheme);
        std::size_t largest = 0;
        for (auto key = fsig::SecretKey::generate(scheme);
             !key.spent() && key.period().value < 1100; key.update()) {
            REQUIRE(sizes.at(key.period()) == key.save().size());
            largest = std::max(largest, key.save().size());
            if (key.period().value % 256 == 255)
                REQUIRE(sizes.largest_up_to(key.period()) == largest);
        }
    }
}

TEST_CASE("the search for the largest secret key misses none", "[measuring]") {
    for (const char* name :
         {"mmm(ed25519)", "isum(17,ed25519)", "product(isum(8,ed25519),isum(9,ed25519))"}) {
        INFO(name);
        bench::SecretSizes sizes(fsig::make_scheme(name));
        std::size_t largest = 0;
        for (std::uint64_t period = 0; period < 1 << 17; ++period) {
            largest = std::max(largest, sizes.at(Period{period}));
            if (period % (1 << 15) == (1 << 15) - 1)
                REQUIRE(sizes.largest_up_to(Period{period}) == largest);
        }
    }
}

}  // namespace measuring_test
