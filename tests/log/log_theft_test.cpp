// A thief takes the key in period 8, with the log and its seals, and may do anything to them.

#include <sstream>

#include "formats/seal.hpp"
#include "log/chain.hpp"
#include "src/fail.hpp"
#include "tests/support/log.hpp"

namespace log_theft_test {

using namespace test;
using fsig::LogStatus;
using fsig::detail::count_line_ends;
using fsig::detail::Seal;
using fsig::detail::seals_path;

namespace {

using Lines = std::vector<std::string>;

Lines lines_of(const Path& path) {
    Lines lines;
    std::istringstream text(read_text(path));
    for (std::string line; std::getline(text, line);) lines.push_back(line);
    return lines;
}

void write_lines(const Path& path, const Lines& lines) {
    std::string text;
    for (const std::string& line : lines) text += line + "\n";
    write_text(path, text);
}

/// Seals 0 to 3 are in a rotated file, and 4 to 7 in the log. Seals 1, 2 and 5 to 7 have two lines.
struct Theft : SealedLog {
    static constexpr Period stolen_in{8};
    Path old_path = folder / "log.0000000003";
    fsig::LogCheckpoint last;

    explicit Theft(const char* scheme = "isum(6,ed25519)") : SealedLog(scheme) {
        fsig::LogWriter writer = open();
        for (const char c : std::string_view("abcde")) {
            append_and_seal(writer, fmt::format("{0}1\n{0}2\n", c));
            if (c == 'b') writer.rotate();
        }
        last = *verify().last_good;
    }

    [[nodiscard]] std::string forge(Seal seal) const {
        seal.raw = signature_on(seal);
        return seal.line().substr(0, seal.line().size() - 1);
    }

    /// Keeps the log's first `kept` lines of seals, and seals all that follows in `period`. `lie`
    /// changes the seal before it is signed.
    void reseal(
        std::size_t kept, Period period, void (*lie)(Seal&) = [](Seal&) {}) const {
        Lines seals = lines_of(seals_path(path));
        seals.resize(1 + kept);
        const Seal before =
            Seal::from_line(kept > 0 ? seals.back() : lines_of(seals_path(old_path)).back())
                .value();
        const std::string text = read_text(path);
        const std::uint64_t start = kept > 0 ? before.end : 0;
        Seal seal{.period = period,
                  .previous = before.hash(key.public_key.fingerprint()),
                  .time = fsig::now(),
                  .opens = kept == 0,
                  .start = start,
                  .end = text.size(),
                  .line_ends = count_line_ends(fsig::bytes_of(text).subspan(start)),
                  .data = fsig::hash_bytes(fsig::bytes_of(text).subspan(start))};
        lie(seal);
        seals.push_back(forge(seal));
        write_lines(seals_path(path), seals);
    }
};

}  // namespace

TEST_CASE("an edit is placed between its seals", "[log_theft]") {
    const Theft log;
    for (const Path& file : log.files()) {
        const std::string text = read_text(file);
        for (std::size_t i = 0; i < text.size(); ++i) {
            for (const std::string& changed :
                 {std::string(text).replace(i, 1, "X"), std::string(text).erase(i, 1),
                  std::string(text).insert(i, "X"), text.substr(0, i)}) {
                write_text(file, changed);
                const fsig::LogReport report = log.verify();
                REQUIRE(report.status == LogStatus::tampered);
                REQUIRE((report.damage->file == file && report.damage->first == i / 6 * 2 + 1 &&
                         report.damage->last == i / 6 * 2 + 2));
                REQUIRE(report.last_good->period.value == (file == log.path ? 4 : 0) + i / 6);
            }
        }
        write_text(file, text);
    }
    write_text(log.old_path, read_text(log.old_path) + "added\n");
    CHECK(log.verify().status == LogStatus::tampered);
}

TEST_CASE("no seal can be changed, dropped, repeated or moved", "[log_theft]") {
    const Theft log;
    const Theft stranger;
    for (const Path& file : log.files()) {
        const Lines seals = lines_of(seals_path(file));
        const auto noticed = [&](const std::function<void(Lines&)>& change) {
            Lines changed = seals;
            change(changed);
            write_lines(seals_path(file), changed);
            return log.verify({.checkpoints = {log.last}}).status;
        };
        for (std::size_t i = 1; i < seals.size(); ++i) {
            const auto at = static_cast<std::ptrdiff_t>(i);
            const bool is_last = file == log.path && i + 1 == seals.size();
            CHECK(noticed([&](Lines& s) { s.erase(s.begin() + at); }) ==
                  (is_last ? LogStatus::cut_short : LogStatus::tampered));
            CHECK(noticed([&](Lines& s) { s.insert(s.begin() + at, seals[i]); }) ==
                  LogStatus::tampered);
            CHECK(noticed([&](Lines& s) { std::swap(s[i], s[i == 1 ? 2 : i - 1]); }) ==
                  LogStatus::tampered);
            CHECK(noticed([&](Lines& s) {
                      s[i] = lines_of(seals_path(stranger.folder / file.filename().string()))[i];
                  }) == LogStatus::tampered);
            CHECK(noticed([&](Lines& s) { s[i][50] ^= 1; }) == LogStatus::tampered);
        }
        // With its checksum made good.
        const Seal second = Seal::from_line(seals[2]).value();
        const Bytes encoding = copy_of(second.encode(second.raw));
        for (std::size_t i = 0; i < encoding.size(); i += i < 112 ? 1 : 13) {
            Bytes changed = encoding;
            changed[i] ^= 1;
            try {
                const std::string line = Seal::decode(changed).line();
                CHECK(noticed([&](Lines& s) { s[2] = line.substr(0, line.size() - 1); }) ==
                      LogStatus::tampered);
            } catch (const fsig::Error& error) {
                CHECK(error.code() == Errc::malformed);
            }
        }
        CHECK(noticed([](Lines&) {}) == LogStatus::intact);
    }
}

TEST_CASE("resealing the past leaves a hole or a bad signature", "[log_theft]") {
    const char* scheme = GENERATE("hw-ro", "mmm(ed25519)", "frog");
    for (std::size_t kept = 0; kept < 4; ++kept) {
        for (const Period period : {Period{4 + kept}, Theft::stolen_in}) {
            const Theft log(scheme);
            write_text(log.path, read_text(log.path).substr(0, 12) + "the thief's own\n");
            log.reseal(kept, period);
            const fsig::LogReport report = log.verify({.max_age = std::chrono::hours(1)});
            CHECK(report.status == LogStatus::tampered);
            CHECK(report.last_good->period.value == 3 + kept);
        }
    }
}

TEST_CASE("a thief can only go on from the theft, which a cutoff rejects", "[log_theft]") {
    const Theft log;
    write_text(log.path, read_text(log.path) + "the thief's own\n");
    CHECK(log.verify().status == LogStatus::unsealed_tail);
    log.reseal(4, Theft::stolen_in);
    CHECK(log.verify().status == LogStatus::intact);

    const fsig::Revocation revocation =
        fsig::Signer::open(log.key.path).revoke(log.key.public_key, Theft::stolen_in);
    const fsig::LogReport report =
        log.verify({.allow_truncated = true, .trust = {.revocations = {revocation}}});
    CHECK(report.status == LogStatus::after_cutoff);
    CHECK((report.covered->records == 10 && report.past_cutoff->first == Theft::stolen_in));
}

TEST_CASE("a genuine seal is not believed where it can be checked", "[log_theft]") {
    struct Lie {
        const char* added;
        void (*tell)(Seal&);
        bool shows_without_bytes;
    };
    for (const auto& [added, tell, shows_without_bytes] :
         std::initializer_list<Lie>{{"a\nb\n", [](Seal& s) { ++s.line_ends; }, false},
                                    {"a\nb\n", [](Seal& s) { --s.line_ends; }, false},
                                    {"a\nb\n", [](Seal& s) { s.mid_line = true; }, false},
                                    {"a\nb", [](Seal& s) { s.mid_line = false; }, false},
                                    {"a", [](Seal& s) { s.mid_line = false; }, true},
                                    {"\n", [](Seal& s) { s.mid_line = true; }, true},
                                    {"", [](Seal& s) { s.mid_line = true; }, true},
                                    {"", [](Seal& s) { s.data[0] ^= 1; }, true},
                                    {"a\n", [](Seal& s) { s.opens = true; }, true}}) {
        const Theft log;
        write_text(log.path, read_text(log.path) + added);
        log.reseal(4, Theft::stolen_in, tell);
        const fsig::LogReport report = log.verify();
        CHECK((report.status == LogStatus::tampered && report.last_good == log.last));
        CHECK(fsig::verify_seals(log.files(), {&log.key.public_key, 1}, {.allow_truncated = true})
                  .status == (shows_without_bytes ? LogStatus::tampered : LogStatus::intact));
    }
}

TEST_CASE("a first seal comes after nothing", "[log_theft]") {
    const SealedLog log;
    const bool honest = GENERATE(true, false);
    Seal seal{.previous = {honest ? std::uint8_t{0} : std::uint8_t{1}},
              .time = fsig::now(),
              .opens = true,
              .data = fsig::hash_bytes({})};
    seal.raw = log.signature_on(seal);
    write_text(log.path, "");
    write_text(seals_path(log.path),
               fsig::detail::seals_header(log.key.public_key.fingerprint()) + seal.line());
    CHECK(log.verify().status == (honest ? LogStatus::intact : LogStatus::tampered));
}

TEST_CASE("files can't be dropped or replaced, and their order does not matter", "[log_theft]") {
    const Theft log;
    const auto status = [&](const std::vector<Path>& files,
                            std::vector<fsig::LogCheckpoint> checkpoints = {},
                            std::optional<fsig::LogCheckpoint> after = {}) {
        return log
            .verify(
                {.checkpoints = std::move(checkpoints), .allow_truncated = true, .start = after},
                files)
            .status;
    };
    CHECK(status({log.path}) == LogStatus::beginning_missing);
    CHECK(status({log.path}, {log.last}) == LogStatus::beginning_missing);
    CHECK(status({log.path, log.old_path}) == LogStatus::intact);
    CHECK(status({log.old_path, log.old_path, log.path}) == LogStatus::intact);
    CHECK(status({log.old_path}, {log.last}) == LogStatus::cut_short);
    CHECK(status({log.old_path, Theft().path}) == LogStatus::other_key);

    const fsig::LogReport old = log.verify({.allow_truncated = true}, {log.old_path});
    fsig::LogCheckpoint start = *old.last_good;
    CHECK(old.continues);
    CHECK(status({log.path}, {log.last}, start) == LogStatus::intact);
    CHECK(status(log.files(), {log.last}, start) == LogStatus::intact);
    // Having been seen does not let the past go.
    CHECK(status({log.path}, {start, log.last}) == LogStatus::beginning_missing);
    start.seal[0] ^= 1;
    CHECK(status({log.path}, {}, start) == LogStatus::tampered);
    CHECK(status(log.files(), {start}) == LogStatus::tampered);

    // A whole new log under the stolen key, and then one with no seals.
    write_text(log.path, "");
    const std::string header = lines_of(seals_path(log.path))[0];
    for (const Period period : {Period{0}, Theft::stolen_in}) {
        write_lines(seals_path(log.path), {header, log.forge({.period = period,
                                                              .previous = log.last.seal,
                                                              .time = fsig::now(),
                                                              .opens = true,
                                                              .data = fsig::hash_bytes({})})});
        const auto wanted =
            period == Period{0} ? LogStatus::tampered : LogStatus::beginning_missing;
        CHECK(status({log.path}, {log.last}) == wanted);
        CHECK(status({log.path}) == wanted);
    }
    write_lines(seals_path(log.path), {header});
    CHECK(status({log.path}) == LogStatus::tampered);
}

}  // namespace log_theft_test
