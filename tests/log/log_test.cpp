#include "tests/support/log.hpp"

#include <atomic>
#include <semaphore>
#include <thread>

#include "formats/seal.hpp"
#include "log/seals_file.hpp"
#include "tests/support/disk.hpp"

namespace log_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::LogStatus;
using fsig::LogWriter;

TEST_CASE("every scheme seals any bytes, a period at a time, across rotations", "[log]") {
    const SealedLog log(
        GENERATE("hw-ro", "hw-std", "hw-hybrid", "mmm(ed25519)", "kes-compact(4)", "frog"));
    const std::string odd("a\r\n\0\xff\nno end", 12);
    const std::string long_line(3 << 20, 'x');
    {
        LogWriter writer = log.open();
        append_and_seal(writer, odd);
        append_and_seal(writer, long_line + "\n");
        CHECK(writer.rotate() == log.folder / "log.0000000003");
    }
    LogWriter writer = log.open();
    append_and_seal(writer, "last");
    writer.finish();
    CHECK(log.key.stored_period() == 6);
    CHECK(bool(log.text() == odd + long_line + "\nlast"));

    const fsig::LogReport report = log.verify({.max_age = 1h});
    REQUIRE(report.status == LogStatus::intact);
    CHECK((report.covered->first == Period{0} && report.covered->last == Period{5}));
    CHECK((report.covered->records == 3 && report.covered->bytes == log.text().size()));
}

TEST_CASE("an idle writer seals on time, and its next call reports a seal that failed", "[log]") {
    SealedLog log;
    std::counting_semaphore<> sealed(0);
    log.options.seal_after = 20ms;
    log.options.on_timed_seal = [&](const auto& /*failure*/) { sealed.release(); };
    LogWriter writer = log.open();
    writer.append(fsig::bytes_of("one\n"));
    REQUIRE(sealed.try_acquire_for(20s));
    CHECK(log.verify().status == LogStatus::intact);

    write_text(log.folder / "log.seals", "");
    writer.append(fsig::bytes_of("two\n"));
    REQUIRE(sealed.try_acquire_for(20s));
    CHECK_ERROR(storage, "log.seals", writer.append(fsig::bytes_of("three\n")));
    CHECK(read_text(log.path) == "one\ntwo\n");
}

TEST_CASE("threads and the timer share a writer, and no record is torn", "[log]") {
    SealedLog log("mmm(ed25519)");
    log.options.seal_after = log.options.heartbeat = 1ms;
    {
        LogWriter writer = log.open();
        const auto write = [&] {
            while (writer.period() < Period{20}) writer.append(fsig::bytes_of("abc\n"));
        };
        std::thread other(write);
        write();
        other.join();
        writer.finish();
    }
    const fsig::LogReport report = log.verify();
    REQUIRE(report.status == LogStatus::intact);
    CHECK(report.covered->records * 4 == report.covered->bytes);
}

TEST_CASE("limits on size take effect at the ends of lines", "[log]") {
    SealedLog log;
    log.options.seal_bytes = 10;
    log.options.rotate_bytes = 30;
    LogWriter writer = log.open();
    writer.append(fsig::bytes_of("123456789\nab"));
    CHECK(writer.period() == Period{2});
    writer.append(fsig::bytes_of("cdefghijklm"));
    CHECK(writer.period() == Period{2});
    writer.append(fsig::bytes_of("\n1\n2\n3\n4\n"));
    CHECK(read_text(log.folder / "log.0000000003") == "123456789\nabcdefghijklm\n1\n2\n3\n");
    CHECK(log.verify().unsealed_bytes == 2);
    writer.append(Bytes(2 << 20, 'x'));
    CHECK(writer.period() > Period{5});
}

TEST_CASE("a key serves one log, and does nothing else", "[log]") {
    const SealedLog log("frog");
    const std::string young_key = read_text(log.key.path);
    {
        LogWriter writer = log.open();
        append_and_seal(writer, "one\n");
        append_and_seal(writer, "two\n");
    }
    CHECK_ERROR(wrong_use, "sealed log", fsig::Signer::open(log.key.path).sign(some_data));
    CHECK_ERROR(wrong_use, "sealed log", fsig::Signer::open(log.key.path).update());
    CHECK_ERROR(wrong_use, "sealed log",
                fsig::Signer::open(log.key.path).revoke(log.key.public_key, Period{9}));
    CHECK_ERROR(wrong_use, "not made for a log", SealedLog("frog", {}).open());
    CHECK_ERROR(rolled_back, "one log", LogWriter::open(log.key.path, log.folder / "other"));
    CHECK_ERROR(rolled_back, "other seals", LogWriter::open(SealedLog().key.path, log.path));
    CHECK(log.folder.names() == "log log.seals");

    const std::string seals = read_text(log.folder / "log.seals");
    write_text(log.folder / "log.seals", seals.substr(0, seals.size() / 2));
    CHECK_ERROR(rolled_back, "does not end with the key's last seal", log.open());
    write_text(log.folder / "log.seals", seals);
    write_text(log.key.path, young_key);
    const OwnState elsewhere;
    CHECK_ERROR(rolled_back, "other seals", log.open());
    CHECK(log.key.stored_period() == 0);
}

TEST_CASE("an old copy of a key does not fork its log", "[log]") {
    const SealedLog log;
    std::optional writer = log.open();
    append_and_seal(*writer, "one\n");
    const std::string copy = read_text(log.key.path);
    writer->seal();
    writer.reset();
    write_text(log.key.path, copy);
    CHECK_ERROR(rolled_back, "old copy", log.open());
}

TEST_CASE("a spent key stops the writer, and what it sealed verifies", "[log]") {
    SealedLog log("isum(2,ed25519)");
    log.options.seal_bytes = 1;
    std::optional writer = log.open();
    writer->append(fsig::bytes_of("1\n2\n"));
    CHECK_ERROR(key_spent, "takes two", writer->rotate());
    CHECK_ERROR(key_spent, "used up", writer->append(fsig::bytes_of("3\n4\n5\n")));
    writer.reset();
    CHECK_ERROR(key_spent, "used up", log.open());
    CHECK(log.text() == "1\n2\n3\n4\n5\n");
    CHECK((log.verify().covered->records == 3 && log.verify().status == LogStatus::unsealed_tail));
}

TEST_CASE("a writer stops if something else adds to its log", "[log]") {
    const SealedLog log;
    LogWriter writer = log.open();
    append_and_seal(writer, "one\n");
    write_text(log.path, "one\nanother's\n");
    const bool idle = GENERATE(true, false);
    CHECK_ERROR(storage, "by something else",
                idle ? writer.seal() : writer.append(fsig::bytes_of("two\n")));
    CHECK_ERROR(storage, "open the log again", writer.seal());
    CHECK(log.key.stored_period() == 2);
}

TEST_CASE("a seal is as secret as the key that it is stored with", "[log]") {
    const Folder token;
    const bool locked = GENERATE(false, true);
    const SealedLog log(
        "isum(2,wots-sha256)",
        {.ratchet = locked ? std::optional(token / "r") : std::nullopt, .log = true});
    static_cast<void>(log.open());
    const std::string seals = read_text(log.folder / "log.seals");
    const std::size_t start = seals.find('\n') + 1;
    const Bytes raw =
        fsig::detail::Seal::from_line(seals.substr(start, seals.size() - start - 1)).value().raw;
    const Bytes payload = payload_of(read_text(log.key.path));
    CHECK(std::ranges::search(payload, raw).empty() == locked);
    CHECK(log.open().period() == Period{1});
}

TEST_CASE("a rotation that stops before the new file's seal is no tampering", "[log]") {
    const SealedLog log;
    LogWriter writer = log.open();
    append_and_seal(writer, "one\n");
    std::filesystem::permissions(log.path, std::filesystem::perms(0640));
    writer.rotate();
    CHECK(std::filesystem::status(log.path).permissions() == std::filesystem::perms(0640));
    const Path seals = log.folder / "log.seals";
    if (GENERATE(true, false)) {
        std::filesystem::remove(seals);
    } else {
        std::filesystem::resize_file(seals, read_text(seals).find('\n') + 1);
    }
    write_text(log.path, "two\n");
    const fsig::LogReport report = log.verify({.max_age = 1h});
    CHECK((report.status == LogStatus::unsealed_tail && report.continues &&
           report.covered->records == 1));
}

TEST_CASE("a writer whose rotation fails after the closing seal goes on in the same file",
          "[log]") {
    SealedLog log;
    log.options.rotate_bytes = 8;
    LogWriter writer = log.open();
    {
        // The three renames are of the log, of its seals, and of the new file of seals.
        const int failing = GENERATE(1, 2, 3);
        int renames = 0;
        const hooks::Set hook(hooks::disk, [&](const hooks::DiskCall& call) {
            const bool is_closed =
                call.kind == hooks::DiskCall::Kind::rename &&
                std::ranges::count(read_text(log.folder / "log.seals") +
                                       read_text(log.folder / "log.0000000001.seals"),
                                   '\n') >= 3;
            return is_closed && ++renames == failing ? EACCES : 0;
        });
        writer.append(fsig::bytes_of("one\ntwo\n3\n"));
    }
    CHECK(writer.take_warning().value().find("Permission denied") != std::string::npos);
    CHECK(!writer.take_warning());
    writer.finish();
    CHECK(log.folder.names() == "log log.seals");
    CHECK((log.verify().status == LogStatus::intact && log.verify().covered->records == 3));

    writer.append(fsig::bytes_of("4\n5\n6\n7\n"));
    CHECK(read_text(log.folder / "log.0000000004") == "one\ntwo\n3\n4\n5\n6\n");
    CHECK(log.verify().status == LogStatus::unsealed_tail);
}

TEST_CASE("a log that was closed, and still can't be renamed, opens", "[log]") {
    const SealedLog log;
    const Path in_the_way = log.folder / "log.0000000002";
    {
        LogWriter writer = log.open();
        append_and_seal(writer, "one\n");
        // The disk dies just after the closing seal.
        bool is_dead = false;
        const hooks::Set hook(hooks::disk, [&](const hooks::DiskCall& call) {
            is_dead |= call.kind == hooks::DiskCall::Kind::rename && log.key.stored_period() == 3;
            return is_dead ? EIO : 0;
        });
        CHECK_ERROR(storage, "Input/output error", writer.rotate());
        CHECK_ERROR(storage, "open the log again", writer.seal());
    }
    CHECK(log.verify().continues);
    write_text(in_the_way, "another's");
    LogWriter writer = log.open();
    CHECK(writer.take_warning().value().find("already exists") != std::string::npos);
    append_and_seal(writer, "two\n");
    const fsig::LogReport report = log.verify({.max_age = 1h}, {log.path});
    CHECK((report.status == LogStatus::intact && report.covered->records == 2));
    CHECK(read_text(in_the_way) == "another's");
}

TEST_CASE("clock steps are reported and break nothing; the last seal's age counts", "[log]") {
    SealedLog log;
    fsig::Time time = fsig::parse_time("2030-01-01");
    log.options.key.clock = [&] { return time; };
    LogWriter writer = log.open();
    for (const auto step : {-24h, 0h, 48h}) {
        time += step;
        append_and_seal(writer, "x\n");
    }
    const auto at = [&](fsig::Duration later) {
        return log.verify({.max_age = 10min, .trust = {.clock = [=] { return time + later; }}});
    };
    CHECK(at(10min).status == LogStatus::intact);
    CHECK(at(0s).clock_steps.front().period == Period{1});
    CHECK(at(0s).clock_steps.back().period == Period{3});
    CHECK(at(10min + 1s).status == LogStatus::stale);
    CHECK(at(-6min).status == LogStatus::from_future);
    CHECK_ERROR(invalid_argument, "quiet one", log.verify({}));
}

TEST_CASE("a writer stopped at any step loses no sealed record", "[log]") {
    using Fault = FaultyDisk::Fault;
    const Fault fault = GENERATE(Fault::stop, Fault::once, Fault::full);
    Random random(1);
    bool reached = true;
    unsigned call = 0;
    for (; reached; ++call) {
        for (int outcome = 0; outcome < 3; ++outcome) {
            INFO("fault " << static_cast<int>(fault) << ", call " << call << ", outcome "
                          << outcome);
            const SealedLog log("isum(4,ed25519)");
            FaultyDisk disk({log.key.folder / "", log.folder / ""});
            std::string sealed;
            reached = disk.run(fault, call, [&] {
                LogWriter writer = log.open();
                for (const char* record : {"one\n", "two\n"}) {
                    append_and_seal(writer, record);
                    sealed += disk.dead() ? "" : record;
                    if (sealed == "one\n") writer.rotate();
                }
            });
            // As it lies, it verifies, unless it has yet to get a seal or is half rotated.
            if (outcome == 0 && read_text(log.folder / "log.seals").size() > 400 &&
                std::filesystem::exists(log.path))
                CHECK(log.verify().status >= LogStatus::unsealed_tail);
            if (outcome == 2)
                disk.run(Fault::stop, static_cast<unsigned>(random.below(16)),
                         [&] { static_cast<void>(log.open()); });
            if (outcome > 0) disk.lose_power(random);

            const bool has_tail = log.open().recovered_bytes() != 0;
            const fsig::LogReport report = log.verify();
            INFO(report.problem);
            REQUIRE((report.status == LogStatus::recovered ||
                     (report.status == LogStatus::intact && !has_tail)));
            REQUIRE(log.text().starts_with(sealed));
            REQUIRE(report.covered->bytes == log.text().size());
            REQUIRE(report.covered->last.value + 1 == log.key.stored_period());
        }
    }
    CHECK(call > 50);
}

TEST_CASE("a torn header of seals does not pass for a later version", "[log]") {
    using fsig::detail::key_in_header;
    const std::string mark(fsig::detail::seals_mark);
    const std::string key(64, 'a');
    CHECK(key_in_header(mark + "2 " + key));
    CHECK_ERROR(unsupported, "newer fsig", key_in_header(mark + "3 " + key));
    CHECK_FALSE(key_in_header(mark + "3 " + key.substr(9)));
    CHECK_FALSE(key_in_header(mark + "x\x01 " + key));
    CHECK_FALSE(key_in_header(mark + " " + key));
}

TEST_CASE("a writer mends a version that a crash garbled as it was changed", "[log]") {
    using fsig::detail::SealsFile;
    const Folder folder;
    const fsig::Digest key{};
    fsig::detail::Seal last;
    last.opens = last.closes = last.in_doubt = true;
    last.raw = Bytes(64);
    const auto header_with = [&](char version) {
        std::string header = fsig::detail::seals_header(key);
        header[fsig::detail::seals_mark.size()] = version;
        return header;
    };
    for (const char version : {'1', '7', '\n', '\xff'}) {
        write_text(folder / "seals", header_with(version));
        static_cast<void>(SealsFile::resume(folder / "seals", key, last));
        CHECK(read_text(folder / "seals") == header_with('2') + last.line());
    }
    // Once the seal is there, the version was safely written before it.
    write_text(folder / "seals", header_with('7') + last.line());
    CHECK_ERROR(unsupported, "newer fsig", SealsFile::resume(folder / "seals", key, last));
}

TEST_CASE("a verifier is not put off by a rotation while it runs", "[log]") {
    const SealedLog log;
    LogWriter writer = log.open();
    append_and_seal(writer, "one\n");
    // The verifier reads the clock after it has found the files, and before it reads them.
    const auto clock = [&] {
        if (writer.period().value == 2) {
            std::this_thread::sleep_for(20ms);  // A file's times are that coarse.
            writer.rotate();
        }
        return fsig::now();
    };
    const auto report = log.verify({.allow_truncated = true, .trust = {.clock = clock}});
    CHECK((report.status == LogStatus::intact && report.covered->records == 1));
}

TEST_CASE("a verifier beside a live writer raises no false alarm", "[log]") {
    const SealedLog log("mmm(ed25519)");
    LogWriter writer = log.open();
    std::atomic<bool> done = false;
    std::thread writing([&] {
        for (int i = 1; i <= 150; ++i) {
            writer.append(Bytes(static_cast<std::size_t>(i) * 300, '\n'));
            writer.seal();
            if (i % 30 == 0) writer.rotate();
        }
        done = true;
    });
    std::vector<std::string> alarms;
    int runs = 0;
    for (; !done; ++runs) {
        const std::vector<Path> files = log.files();
        try {
            const fsig::LogReport report = log.verify({.max_age = 1h}, files);
            // A list of files that a rotation has made stale is the caller's to renew.
            if (report.status < LogStatus::unsealed_tail && files == log.files())
                alarms.push_back(report.problem);
        } catch (const fsig::Error& error) {
            alarms.emplace_back(error.what());
        }
    }
    writing.join();
    CHECK(alarms == std::vector<std::string>{});
    CHECK(runs > 1);
}

}  // namespace log_test
