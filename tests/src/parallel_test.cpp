#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "tests/support/support.hpp"

namespace parallel_test {

using namespace test;
using namespace fsig::detail;
using fsig::SecretBuffer;

TEST_CASE("parallel_for runs each task once, nested and from rival threads", "[parallel]") {
    const WithThreads threads(4);
    std::vector<std::atomic<int>> runs(3000);
    const auto third = [&](std::size_t start) {
        parallel_for(100, [&](std::size_t i) {
            parallel_for(10, [&](std::size_t j) { ++runs[start + 10 * i + j]; });
        });
    };
    std::thread first(third, 0);
    std::thread second(third, 1000);
    third(2000);
    first.join();
    second.join();
    CHECK(std::ranges::all_of(runs, [](const auto& count) { return count == 1; }));
}

TEST_CASE("parallel_for passes on an error, and uses its workers after it", "[parallel]") {
    const WithThreads threads(3);
    CHECK_ERROR(internal, "task 7", parallel_for(100, [](std::size_t i) {
                    if (i == 7) fail(Errc::internal, "task {}", i);
                }));
    std::atomic<int> arrived{0};
    std::atomic<int> met{0};
    parallel_for(3, [&](std::size_t) {
        ++arrived;
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
        while (arrived < 3 && std::chrono::steady_clock::now() < deadline)
            std::this_thread::yield();
        if (arrived == 3) ++met;
    });
    CHECK(met == 3);
}

TEST_CASE("threads and secret memory work in a forked child", "[parallel][fork]") {
    const WithThreads threads(2);
    const auto count = [] {
        std::atomic<std::size_t> total{0};
        parallel_for(50, [&](std::size_t) { total += SecretBuffer(1).size(); });
        return static_cast<int>(total);
    };
    REQUIRE(count() == 50);
    const SecretBuffer inherited(1);
    const pid_t child = fork();
    if (child == 0) {
        // The inherited pages have lost their locks, so a new secret must not share them.
        const auto page_of = [](const SecretBuffer& secret) {
            return reinterpret_cast<std::uintptr_t>(secret.data()) / 4096;
        };
        _exit(fsig::secret_memory_locked() || page_of(SecretBuffer(1)) == page_of(inherited)
                  ? 1
                  : count());
    }
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    CHECK(WEXITSTATUS(status) == 50);
}

TEST_CASE("settings out of range are refused", "[parallel]") {
    CHECK_ERROR(unsupported, "portable", fsig::set_backend("abacus"));
    CHECK_ERROR(invalid_argument, "limit", fsig::set_threads(fsig::max_threads + 1));
}

}  // namespace parallel_test
