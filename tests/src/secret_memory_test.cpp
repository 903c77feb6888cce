#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "src/encoding/codec.hpp"
#include "src/os/parallel.hpp"
#include "tests/support/support.hpp"

namespace secret_memory_test {

using namespace test;
using namespace fsig::detail;
using fsig::SecretBuffer;

namespace {

/// The kernel's flags for the mapping that holds `address`.
std::string mapping_flags(const void* address) {
    std::istringstream maps(read_text("/proc/self/smaps"));
    bool inside = false;
    for (std::string line; std::getline(maps, line);) {
        std::uintptr_t first = 0;
        std::uintptr_t end = 0;
        char dash = 0;
        if (std::istringstream(line) >> std::hex >> first >> dash >> end && dash == '-') {
            const auto wanted = reinterpret_cast<std::uintptr_t>(address);
            inside = first <= wanted && wanted < end;
        } else if (inside && line.starts_with("VmFlags:")) {
            return line;
        }
    }
    return "";
}

std::size_t count_mappings() {
    return static_cast<std::size_t>(std::ranges::count(read_text("/proc/self/maps"), '\n'));
}

}  // namespace

TEST_CASE("secret memory is aligned, locked and kept out of core dumps", "[secret_memory]") {
    for (const std::size_t size : {1UL, 65UL, 2048UL, 2049UL, 4032UL, 4033UL, 300000UL}) {
        const SecretBuffer secret(size);
        CHECK(copy_of(secret) == Bytes(size));
        CHECK(reinterpret_cast<std::uintptr_t>(secret.data()) % 64 == 0);
        const std::string flags = mapping_flags(secret.data());
        CHECK(flags.find(" dd") != std::string::npos);
        // A sanitizer's mlock does nothing.
        if (fsig::secret_memory_locked() && !sanitized)
            CHECK(flags.find(" lo") != std::string::npos);
    }
}

TEST_CASE("secret memory is wiped when it shrinks, moves or is released", "[secret_memory]") {
    SecretBuffer secret = SecretBuffer::copy_of(Bytes(100, 0xaa));
    const std::uint8_t* place = secret.data();
    secret.resize(2);
    secret.resize(4);
    CHECK(copy_of(secret) == Bytes{0xaa, 0xaa, 0, 0});

    // A released block is handed out again as it is, so what it holds is what was left in it.
    secret.resize(10000);
    CHECK(secret.view()[1] == 0xaa);
    SecretBuffer next(100);
    REQUIRE(next.data() == place);
    CHECK(copy_of(next) == Bytes(100));

    std::ranges::fill(next.span(), 0xbb);
    next = SecretBuffer();
    const SecretBuffer again(100);
    REQUIRE(again.data() == place);
    CHECK(copy_of(again) == Bytes(100));
}

TEST_CASE("small secrets share pages without touching each other, and give them back",
          "[secret_memory]") {
    const std::size_t mappings = count_mappings();
    Random random(1);
    std::vector<std::pair<SecretBuffer, Bytes>> held(3000);
    for (int round = 0; round < 20000; ++round) {
        auto& [secret, meant] = held[random.below(held.size())];
        REQUIRE(copy_of(secret) == meant);
        meant = random.bytes(random.below(std::uint64_t{2} << random.below(11)));
        secret = SecretBuffer(meant.size());
        REQUIRE(copy_of(secret) == Bytes(meant.size()));
        std::ranges::copy(meant, secret.data());
    }
    held.clear();
    if (!sanitized) CHECK(count_mappings() < mappings + 100);
}

TEST_CASE("one process can hold 50,000 keys", "[secret_memory]") {
    auto key = fsig::SecretKey::generate(fsig::make_scheme("mmm(ed25519)"));
    key.advance_to(Period{6});
    const SecretBuffer secret = key.save();
    // The bound is a third of Linux's default limit, whatever the limit is here.
    const std::size_t count = sanitized ? 500 : 50000;
    const std::size_t mappings = count_mappings();
    std::vector<fsig::SecretKey> keys;
    while (keys.size() < count)
        keys.push_back(
            fsig::SecretKey::load(key.scheme(), key.public_key(), key.period(), secret.view()));
    CHECK(count_mappings() - mappings < 65530 / 3);
    const fsig::RawVerifier verifier(key.scheme(), key.public_key());
    for (auto* each : {&keys.front(), &keys.back()})
        CHECK(verifier.verify(Period{6}, {}, each->sign({})));
}

TEST_CASE("the reader takes what the writer wrote, and no more", "[secret_memory]") {
    const Bytes bytes = Writer().u8(1).u16(0x203).u64(0x405060708090a0b).field("hi").take();
    CHECK(fsig::to_hex(bytes) == "0102030405060708090a0b000000026869");
    const auto read = [](ByteView input, std::size_t limit) {
        Reader in(input);
        in.u8("a");
        in.u16("b");
        const std::uint64_t c = in.u64("c");
        const std::string d(fsig::text_of(in.field("d", limit)));
        in.finish();
        return std::to_string(c) + d;
    };
    CHECK(read(bytes, 2) == std::to_string(0x405060708090a0b) + "hi");
    for (std::size_t size = 0; size < bytes.size(); ++size) {
        CHECK_ERROR(malformed, "ends inside", read(ByteView(bytes).first(size), 2));
    }
    CHECK_ERROR(too_large, "d has 2 bytes", read(bytes, 1));
    CHECK_ERROR(malformed, "stray", read(Writer().bytes(bytes).u8(0).view(), 2));
    CHECK_ERROR(too_large, "256", Writer().u8(256));
}

TEST_CASE("hexadecimal", "[secret_memory]") {
    CHECK(fsig::from_hex("00fFa0") == Bytes{0, 255, 160});
    CHECK(fsig::from_hex("").empty());
    CHECK_ERROR(malformed, "odd number", fsig::from_hex("abc"));
    CHECK_ERROR(malformed, "character 2", fsig::from_hex("0x12"));
}

TEST_CASE("parallel_for runs each task once, nested and from rival threads", "[secret_memory]") {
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

TEST_CASE("parallel_for passes on an error, and uses its workers after it", "[secret_memory]") {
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

TEST_CASE("threads and secret memory work in a forked child", "[secret_memory][fork]") {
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

TEST_CASE("settings out of range are refused", "[secret_memory]") {
    CHECK_ERROR(unsupported, "portable", fsig::set_backend("abacus"));
    CHECK_ERROR(invalid_argument, "limit", fsig::set_threads(fsig::max_threads + 1));
}

}  // namespace secret_memory_test
