// A log that other programs rotate, and that other processes write to.

#include <fmt/format.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "log/log_files.hpp"
#include "tests/support/disk.hpp"
#include "tests/support/log.hpp"

namespace log_shared_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::bytes_of;
using fsig::LogClient;
using fsig::LogStatus;
using fsig::LogWriter;
namespace fs = std::filesystem;

namespace {

fsig::LogReport verify_folder(const SealedLog& log, const fsig::Clock& clock = {}) {
    return log.verify({.allow_truncated = true, .trust = {.clock = clock}},
                      fsig::detail::files_in(log.path.parent_path(), "log"));
}

void copy_and_truncate(const SealedLog& log) {
    fs::copy_file(log.path, log.folder / "log.1");
    fs::resize_file(log.path, 0);
}

}  // namespace

TEST_CASE("a truncation between the writer's look and its write loses nothing", "[log_shared]") {
    const SealedLog log;
    LogWriter writer = log.open();
    writer.append(bytes_of("one\n"));
    {
        bool is_done = false;
        const hooks::Set hook(hooks::disk, [&](const hooks::DiskCall& /*call*/) {
            if (!std::exchange(is_done, true)) copy_and_truncate(log);
            return 0;
        });
        writer.append(bytes_of("two\n"));
    }
    writer.finish();
    CHECK((read_text(log.folder / "log.1") == "one\n" && read_text(log.path) == "two\n"));
    CHECK(verify_folder(log).status == LogStatus::intact);
}

TEST_CASE("a copy that ends early is checked up to near its end", "[log_shared]") {
    const SealedLog log;
    constexpr std::uint64_t lines = 5000;
    {
        LogWriter writer = log.open();
        for (std::uint64_t line = 0; line < lines; ++line)
            writer.append(bytes_of(fmt::format("{:04}\n", line)));
        copy_and_truncate(log);
        writer.append(bytes_of("next\n"));
        writer.finish();
    }
    const std::string whole = read_text(log.folder / "log.1");
    for (const std::uint64_t lost : {1U, 7U, 100U, 1000U, 4999U, 5000U}) {
        std::string copy = whole.substr(0, 5 * (lines - lost));
        write_text(log.folder / "log.1", copy);
        const fsig::LogReport report = verify_folder(log);
        REQUIRE(report.status == LogStatus::lines_lost);
        const auto& loss = report.losses.at(0);
        CHECK((loss.missing_records == lost && loss.missing_bytes == 5 * lost));
        CHECK((loss.lines.last == lines && lines - loss.lines.first < lost + lost / 3 + 1));
        CHECK(report.covered->records == loss.lines.first);
        if (loss.lines.first == 1) continue;
        copy[5 * (loss.lines.first - 2)] = 'X';
        write_text(log.folder / "log.1", copy);
        CHECK(verify_folder(log).status == LogStatus::tampered);
    }
}

TEST_CASE("a truncation excuses only the last minutes", "[log_shared]") {
    SealedLog log;
    std::atomic time = fsig::now();
    log.options.key.clock = [&] { return time.load(); };
    LogWriter writer = log.open();
    append_and_seal(writer, "old\n");
    time = time.load() + 6min;
    append_and_seal(writer, "new\n");
    copy_and_truncate(log);
    append_and_seal(writer, "next\n");
    write_text(log.folder / "log.1", "old\n");
    CHECK(verify_folder(log, log.options.key.clock).status == LogStatus::lines_lost);
    // The truncation's seal, in period 3, may be a thief's.
    const fsig::VerifyOptions distrust{.before = Period{3}, .clock = log.options.key.clock};
    CHECK(log.verify({.allow_truncated = true, .trust = distrust}, {log.path, log.folder / "log.1"})
              .status == LogStatus::tampered);
    write_text(log.folder / "log.1", "ol");
    const fsig::LogReport report = verify_folder(log, log.options.key.clock);
    CHECK((report.status == LogStatus::tampered && report.last_good->period == Period{0}));
}

TEST_CASE("a writer stopped at any step of another's rotation loses no sealed record",
          "[log_shared]") {
    const bool truncates = GENERATE(false, true);
    bool reached = true;
    unsigned call = 0;
    for (; reached; ++call) {
        INFO("truncates " << truncates << ", call " << call);
        const SealedLog log("isum(4,ed25519)");
        std::optional writer = log.open();
        append_and_seal(*writer, "one\n");
        FaultyDisk disk({log.key.folder / "", log.folder / ""});
        reached = disk.run(FaultyDisk::Fault::stop, call, [&] {
            LogWriter own = *std::exchange(writer, {});
            if (truncates) {
                copy_and_truncate(log);
            } else {
                fs::create_hard_link(log.path, log.folder / "log.1");
                fs::remove(log.path);
                fs::copy_file(log.folder / "log.1", log.path);
                fs::resize_file(log.path, 0);
            }
            append_and_seal(own, "two\n");
        });
        append_and_seal(writer.emplace(log.open()), "three\n");
        const fsig::LogReport report = verify_folder(log);
        INFO(report.problem);
        REQUIRE(report.good());
        REQUIRE(read_text(report.files.at(0)) == "one\n");
    }
    CHECK(call > 15);
}

TEST_CASE("more clients than places lose and repeat nothing", "[log_shared]") {
    const SealedLog log;
    const Path socket = log.key.folder / "s";
    LogWriter writer = log.open();
    writer.listen(socket);
    CHECK_ERROR(invalid_argument, "already", writer.listen(socket));
    std::vector<LogClient> idle;
    for (std::size_t i = 0; i <= fsig::max_agent_clients; ++i)
        idle.emplace_back(socket).send(bytes_of("a"));
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (std::size_t i = 0; i < 4; ++i) {
        threads.emplace_back([client = std::move(idle.at(i))]() mutable {
            for (int line = 0; line < 200; ++line) client.send(bytes_of("b\n"));
        });
    }
    writer.finish();
    writer.listen(socket);
    for (std::thread& thread : threads) thread.join();
    writer.finish();
    const fsig::LogReport report = log.verify();
    CHECK((report.status == LogStatus::intact && report.covered->records == idle.size() + 800));
}

TEST_CASE("a forked child holds neither the locks nor the socket of its parent",
          "[log_shared][fork]") {
    const SealedLog log;
    const Path socket = log.key.folder / "s";
    std::array<int, 2> done{};
    REQUIRE(pipe(done.data()) == 0);
    if (const pid_t parent = fork(); parent == 0) {
        LogWriter writer = log.open();
        writer.listen(socket);
        close(done[1]);
        char nothing = 0;
        _exit(fork() == 0 ? static_cast<int>(read(done[0], &nothing, 1)) : 0);
    } else {
        waitpid(parent, nullptr, 0);
    }
    LogWriter writer = log.open();
    writer.listen(socket);
    LogClient(socket).send(bytes_of("one"));
    close(done[0]);
    close(done[1]);
    CHECK(log.text() == "one\n");
}

TEST_CASE("a span's excerpt claims nothing once the clock has jumped", "[log_shared]") {
    SealedLog log;
    std::atomic time = fsig::now() - 48h;
    log.options.key.clock = [&] { return time.load(); };
    LogWriter writer = log.open();
    append_and_seal(writer, "one\n");
    time = time.load() - 1h;
    append_and_seal(writer, "two\n");
    const Path excerpt = log.key.folder / "excerpt";
    CHECK(!fsig::extract_log(log.files(), time, fsig::now(), excerpt).complete);
    const auto checked = fsig::LogExcerpt::verify(excerpt, {&log.key.public_key, 1});
    CHECK((checked.report().covered->records == 2 && !checked.report().complete));
}

}  // namespace log_shared_test
