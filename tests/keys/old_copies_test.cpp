// The mark in the state folder, by which an old copy of a key is refused.

#include <sys/stat.h>

#include "tests/support/disk.hpp"
#include "tests/support/key.hpp"

namespace old_copies_test {

using namespace test;
using fsig::Signer;
namespace fs = std::filesystem;

namespace {

constexpr const char* single_sign = "isum(3,wots-sha256-w4)";

/// A key, and a backup of it from period 0.
struct BackedUp {
    OwnState state;
    StoredKey key;
    Path backup = key.folder / "backup.key";
    Path mark = state / "marks" / fsig::to_hex(key.public_key.fingerprint());

    explicit BackedUp(const std::string& scheme, const fsig::KeySettings& settings = {})
        : key(scheme, settings) {
        fs::copy_file(key.path, backup);
    }
};

Period sign_with(const Path& file, const fsig::SignerOptions& options = {}) {
    return Signer::open(file, options).sign(some_data).period;
}

}  // namespace

TEST_CASE("a backup is refused until it is moved to the original's period", "[old_copies]") {
    const BackedUp both(
        GENERATE(as<std::string>{}, "hw-ro", "hw-std", "mmm(ed25519)", single_sign));
    sign_with(both.key.path);
    sign_with(both.key.path);
    const std::string before = read_text(both.backup);
    CHECK_ERROR(rolled_back, "move this one to period 2", sign_with(both.backup));
    CHECK_ERROR(rolled_back, "old copy", Signer::open(both.backup).check_signable(1));
    CHECK(fsig::RunningSigner(Signer::open(both.backup)).status().problem.has_value());
    CHECK(read_text(both.backup) == before);

    Signer::open(both.backup).advance_to(Period{2});
    CHECK(sign_with(both.backup) == Period{2});
    CHECK_ERROR(rolled_back, "period 3", sign_with(both.key.path));
}

TEST_CASE("an open signer notices that another copy has signed", "[old_copies]") {
    const BackedUp both(single_sign);
    Signer first = Signer::open(both.key.path);
    Signer second = Signer::open(both.backup);
    CHECK(first.sign(some_data).period == Period{0});
    CHECK_ERROR(rolled_back, "old copy", second.sign(some_data));
}

TEST_CASE("a key that a program has saved and loaded is checked too", "[old_copies]") {
    const fsig::SecretKey key = fsig::SecretKey::generate(fsig::make_scheme(single_sign));
    const auto sign_with_a_copy = [&] {
        auto copy = fsig::SecretKey::load(key.scheme(), key.public_key(), {}, key.save().view());
        return Signer::in_memory(std::move(copy), {single_sign, {}, key.public_key()})
            .sign(some_data);
    };
    CHECK(sign_with_a_copy().period == Period{0});
    CHECK_ERROR(rolled_back, "old copy", sign_with_a_copy());

    const OwnState state;
    CHECK(fsig::generate_signer({}, {single_sign}).sign(some_data).period == Period{0});
    CHECK_FALSE(fs::exists(state / ""));
}

TEST_CASE("only signing sets the mark", "[old_copies]") {
    const BackedUp both("mmm(ed25519)", {.manual = GENERATE(false, true)});
    Signer::open(both.backup).advance_to(Period{100});
    static_cast<void>(Signer::open(both.backup).revoke(both.key.public_key, Period{100}));
    Signer::open(both.backup).erase();
    CHECK(sign_with(both.key.path) == Period{0});
}

TEST_CASE("nor does serving a copy, or opening a log with an erased one", "[old_copies]") {
    const BackedUp served("mmm(ed25519)", {.manual = true});
    sign_with(served.key.path);
    Signer::open(served.key.path).set_manual(false);
    fs::copy_file(served.key.path, served.backup, fs::copy_options::overwrite_existing);
    CHECK(fsig::RunningSigner(Signer::open(served.backup)).status().period == Period{1});
    CHECK(sign_with(served.key.path) == Period{0});

    const BackedUp logging("mmm(ed25519)", {.log = true});
    const Path log = logging.key.folder / "log";
    fsig::LogWriter::open(logging.key.path, log).seal();
    fs::copy_file(logging.key.path, logging.backup, fs::copy_options::overwrite_existing);
    Signer::open(logging.backup).erase();
    CHECK_ERROR(key_spent, "new key", fsig::LogWriter::open(logging.backup, log));
    CHECK_NOTHROW(fsig::LogWriter::open(logging.key.path, log).seal());
}

TEST_CASE("the mark stops a revocation only by a single-sign key", "[old_copies]") {
    const auto revoke_with = [](const BackedUp& both, const Path& file) {
        return Signer::open(file).revoke(both.key.public_key, Period{5}).period;
    };
    const BackedUp often("mmm(ed25519)");
    sign_with(often.key.path);
    CHECK(revoke_with(often, often.backup) == Period{0});

    const BackedUp once(single_sign);
    CHECK(revoke_with(once, once.key.path) == Period{0});
    CHECK_ERROR(rolled_back, "old copy", revoke_with(once, once.backup));
    Signer::open(once.key.path).advance_to(Period{7});
    sign_with(once.key.path);
    CHECK_ERROR(rolled_back, "end of its life", sign_with(once.backup));
}

TEST_CASE("a clock-bound backup signs once it has caught up, and not before", "[old_copies]") {
    const fsig::Schedule hourly{fsig::parse_time("2020-01-01"), std::chrono::hours(1)};
    const BackedUp both("mmm(ed25519)", {.schedule = hourly});
    const auto at = [&](int hours) {
        return fsig::SignerOptions{.clock = [=] { return hourly.start + hours * hourly.length; }};
    };
    CHECK(sign_with(both.key.path, at(5)) == Period{5});
    CHECK_ERROR(rolled_back, "period 5", sign_with(both.backup, at(4)));
    CHECK(sign_with(both.backup, at(5)) == Period{5});
}

TEST_CASE("a log's key from a backup cannot start the log again", "[old_copies]") {
    const BackedUp both("frog", {.log = true});
    fsig::LogWriter::open(both.key.path, both.key.folder / "log").seal();
    CHECK_ERROR(rolled_back, "a new key and a new log",
                fsig::LogWriter::open(both.backup, both.key.folder / "another"));
    CHECK_FALSE(fs::exists(both.key.folder / "another"));
}

TEST_CASE("whatever is wrong with the mark's file, the key signs", "[old_copies]") {
    const BackedUp both("mmm(ed25519)");
    sign_with(both.key.path);
    const std::string good = read_text(both.mark);
    bool is_mended = true;
    SECTION("every change to it loses only the check") {
        for (std::size_t i = 0; i < good.size(); ++i) {
            std::string damaged = good;
            damaged[i] = static_cast<char>(damaged[i] ^ 0x40);
            write_text(both.mark, damaged);
            CHECK_NOTHROW(Signer::open(both.backup).check_signable(1));
        }
    }
    SECTION("cut short") {
        write_text(both.mark, good.substr(0, 50));
    }
    SECTION("another key's") {
        const StoredKey other("mmm(ed25519)");
        Signer::open(other.path).advance_to(Period{9});
        sign_with(other.path);
        fs::rename(both.state / "marks" / fsig::to_hex(other.public_key.fingerprint()), both.mark);
    }
    SECTION("gone") {
        fs::remove_all(both.state / "");
    }
    SECTION("not a file") {
        is_mended = false;
        fs::remove(both.mark);
        const int kind = GENERATE(0, 1, 2, 3);
        if (kind == 0) fs::create_directory(both.mark);
        if (kind == 1) REQUIRE(mkfifo(both.mark.c_str(), 0600) == 0);
        if (kind == 2) fs::create_symlink(both.backup, both.mark);
        if (kind == 3) {
            fs::remove_all(both.state / "marks");
            write_text(both.state / "marks", "a file");
        }
    }
    const std::string backup = read_text(both.backup);
    CHECK(sign_with(both.key.path) == Period{1});
    CHECK(read_text(both.backup) == backup);
    if (is_mended) CHECK_ERROR(rolled_back, "period 2", sign_with(both.backup));
}

TEST_CASE("after any crash, every released signature is behind the mark", "[old_copies]") {
    const int earlier = GENERATE(0, 1, 2);
    Random random(1);
    unsigned call = 0;
    for (bool reached = true; reached; ++call) {
        for (int outcome = 0; outcome < 6; ++outcome) {
            CAPTURE(earlier, call, outcome);
            const BackedUp both(single_sign);
            fs::create_directories(both.state / "marks");
            FaultyDisk disk({both.key.folder / "", both.state / "marks"});
            std::optional<std::string> before_release;
            const auto sign = [&] {
                const std::string before = read_text(both.key.path);
                sign_with(both.key.path);
                if (!disk.dead()) before_release = before;
            };
            for (int i = 0; i < earlier; ++i) disk.run(FaultyDisk::Fault::once, ~0U, sign);
            reached = disk.run(FaultyDisk::Fault::stop, call, sign);
            disk.lose_power(random);

            Signer::open(both.key.path).check_signable(1);
            if (!before_release) continue;
            write_text(both.backup, *before_release);
            CHECK_ERROR(rolled_back, "old copy", sign_with(both.backup));
        }
    }
    CHECK(call > 8);
}

}  // namespace old_copies_test
