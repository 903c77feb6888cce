// Long work on a key is heard of, and can be stopped, however its schemes are nested.

#include <thread>

#include "tests/support/key.hpp"
#include "tests/support/probe.hpp"

namespace progress_test {

using namespace test;
using fsig::make_scheme;
using fsig::ProgressReport;
using fsig::SecretKey;

namespace {

struct Stop {};

/// Each hides a tree of 2^24 leaves in another place.
const std::vector<std::string> nestings{"sum(probe,isum(24,probe))",
                                        "isum(1,isum(24,probe))",
                                        "isum(2,sum(probe,isum(24,probe)))",
                                        "bmtree(2,isum(24,probe))",
                                        "product(sum(probe,isum(24,probe)),probe)",
                                        "mmm(isum(24,probe))"};

}  // namespace

TEST_CASE("making a nested key stops on every thread soon after the callback throws",
          "[progress]") {
    probe::Watch watch;
    const WithThreads threads(GENERATE(1U, 3U));
    for (const std::string& name : nestings) {
        INFO(name);
        watch.keygens = 0;
        const auto caller = std::this_thread::get_id();
        const auto stop_later = [&](const ProgressReport& report) {
            REQUIRE(std::this_thread::get_id() == caller);
            if (report.done > report.total / 10000) throw Stop{};
        };
        const fsig::ProgressScope scope(stop_later);
        CHECK_THROWS_AS(SecretKey::generate(make_scheme(name)), Stop);
        CHECK(watch.keygens < 1 << 21);
    }
}

TEST_CASE("the caller can stop a worker while it has nothing to do itself", "[progress]") {
    probe::Watch watch;
    const WithThreads threads(2);
    const auto caller = std::this_thread::get_id();
    // Each of the two threads takes one subtree. The worker's never ends unless it is stopped.
    std::atomic<bool> worker_began{false};
    std::atomic<bool> stopped{false};
    std::atomic<int> by_caller{0};
    watch.on_keygen = [&](ByteView) {
        const bool is_caller = std::this_thread::get_id() == caller;
        if (is_caller) ++by_caller;
        if (!is_caller) worker_began = true;
        while (is_caller ? !worker_began : !stopped) std::this_thread::yield();
    };
    int reports_when_idle = 0;
    const auto stop_when_idle = [&](const ProgressReport&) {
        if (by_caller < 1024 || ++reports_when_idle < 3) return;
        stopped = true;
        throw Stop{};
    };
    const fsig::ProgressScope scope(stop_when_idle);
    CHECK_THROWS_AS(SecretKey::generate(make_scheme("isum(1,isum(10,probe))")), Stop);
}

TEST_CASE("progress only grows, and comes near its total", "[progress]") {
    const probe::Watch watch;
    const WithThreads one(1);
    for (const char* name : {"sum(probe,isum(12,probe))", "isum(3,isum(8,probe))",
                             "bmtree(9,probe)", "sum(hw-ro,hw-std(16))", "hw-ro", "kes-sum(7)"}) {
        INFO(name);
        ProgressReport last;
        const fsig::SchemePtr scheme = make_scheme(name, stored_parameters("toy"));
        reporting_to(
            [&](const ProgressReport& report) {
                REQUIRE(report.done >= last.done);
                REQUIRE(report.done <= report.total);
                last = report;
            },
            [&] { return SecretKey::generate(scheme); });
        CHECK(last.done > last.total * 2 / 3);
    }
}

TEST_CASE("a scope stops the move that follows a signature, and nothing is spent", "[progress]") {
    const probe::Watch watch;
    const StoredKey key("sum(probe-once,isum(12,probe-once))");
    {
        const fsig::ProgressScope scope([](const ProgressReport&) { throw Stop{}; });
        CHECK_THROWS_AS(fsig::Signer::open(key.path).sign(some_data), Stop);
        CHECK_THROWS_AS(fsig::Signer::open(key.path).revoke(key.public_key, Period{5}), Stop);
        write_text(key.folder / "large", std::string(1 << 20, 'a'));
        CHECK_THROWS_AS(fsig::hash_file(key.folder / "large"), Stop);
    }
    CHECK(key.verify(fsig::Signer::open(key.path).sign(some_data)) == Period{0});
}

}  // namespace progress_test
