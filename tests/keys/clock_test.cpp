#include "tests/support/key.hpp"

namespace clock_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::parse_duration;
using fsig::parse_time;
using fsig::Signer;
using fsig::Time;
using fsig::Verdict;

namespace {

constexpr Time start{1893456000s};  // 2030-01-01
constexpr auto day = 24h;

struct ClockKey : StoredKey {
    Time time = start;

    ClockKey(const char* scheme, fsig::Duration length)
        : StoredKey(scheme, {.schedule = fsig::Schedule{start, length}}) {}

    Signer open() {
        return Signer::open(path, {.clock = [this] { return time; }});
    }
};

}  // namespace

TEST_CASE("times are read as people type them", "[clock]") {
    for (const char* text : {"2030-01-01", "2030-01-01T00:00:00Z", "2030-01-01t00:00:00.999z",
                             "2030-01-01 01:00+01:00", "2029-12-31T18:30:00-0530",
                             " 2030-01-01 00:00:00 UTC\n", "2030-01-01T02:00+02"}) {
        CHECK(parse_time(text) == start);
    }
    CHECK(fsig::to_text(parse_time("2016-12-31T23:59:60Z")) == "2016-12-31T23:59:59Z");
    CHECK_ERROR(invalid_argument, "no time zone", parse_time("2030-01-01T12:00:00"));
    CHECK_ERROR(invalid_argument, "no time zone", parse_time("2030-01-01 12:00"));
    for (const char* text :
         {"2030-01-3", "2030-01-01T1:2Z", "2030-01-01T12:30.5Z", "2030-01-01T12:00:00.Z"})
        CHECK_ERROR(invalid_argument, text, parse_time(text));
    CHECK_ERROR(invalid_argument, "does not exist", parse_time("2030-02-29"));
    CHECK_ERROR(invalid_argument, "time of day", parse_time("2030-01-01T24:00Z"));
    CHECK_ERROR(invalid_argument, "time zone that", parse_time("2030-01-01T12:00 CET"));
    CHECK_ERROR(invalid_argument, "1970", parse_time("1970-01-01T00:00+01:00"));
    CHECK_ERROR(invalid_argument, "is not a time", parse_time("01/02/2030"));

    Random random(1);
    for (int i = 0; i < 1000; ++i) {
        const fsig::Duration any(1 + random.below(3'000'000'000));
        CHECK(parse_time(fsig::to_text(Time(any * 80))) == Time(any * 80));
        CHECK(parse_duration(fsig::to_text(any)) == any);
    }
}

TEST_CASE("so are durations", "[clock]") {
    for (const char* text : {"90m", "1h30m", "1.5h", "5400s", "1 hour 30 mins", "1H 30min"})
        CHECK(parse_duration(text) == 90min);
    CHECK(parse_duration("2w") == 14 * day);
    for (const char* text : {"90", "1M", "1mo", "1y", "500ms"})
        CHECK_ERROR(invalid_argument, "needs a unit", parse_duration(text));
    for (const char* text : {"", "-1h", "h", "1h,"})
        CHECK_ERROR(invalid_argument, "not a duration", parse_duration(text));
    for (const char* text : {"0s", "36501d", "99999999999999999999w"})
        CHECK_ERROR(invalid_argument, "from 1s", parse_duration(text));
    CHECK_ERROR(invalid_argument, "whole number", parse_duration("0.5s"));
}

TEST_CASE("a period holds its first second and not the next period's", "[clock]") {
    const auto schedule = fsig::Schedule::around(start + 200min, 90min);
    CHECK(schedule.start == start + 180min);
    CHECK(schedule.period_at(schedule.start - 1s) == std::nullopt);
    CHECK(schedule.period_at(start + 270min - 1s) == Period{0});
    CHECK(schedule.period_at(start + 270min) == Period{1});
    CHECK(schedule.start_of(Period{1}) == start + 270min);
    CHECK(schedule.start_of(Period{~0UL}) == std::nullopt);
}

TEST_CASE("a key follows the clock forward, and never back", "[clock]") {
    ClockKey key(GENERATE("hw-ro", "hw-hybrid", "isum(5,ed25519)", "kes-sum(5)"), 1h);
    key.time = start - 1s;
    CHECK_ERROR(clock_behind, "starts only at 2030-01-01T00:00:00Z", key.open().sign(some_data));
    key.time = start + 59min;
    key.open().update();
    CHECK(key.stored_period() == 0);
    key.time = start + 3h;
    CHECK(key.verify(key.open().sign(some_data)) == Period{3});
    CHECK(key.stored_period() == 3);
    key.time -= 1s;
    CHECK_ERROR(clock_behind, "behind", key.open().sign(some_data));
    CHECK_ERROR(clock_behind, "behind", key.open().update());
}

TEST_CASE("a wrong clock does not destroy a key", "[clock]") {
    const auto far = [](const char* scheme, fsig::Duration length, fsig::Duration allowed,
                        const char* words) {
        ClockKey key(scheme, length);
        key.time = start + allowed + length;
        CHECK_ERROR(too_far, words, key.open().sign(some_data));
        CHECK_ERROR(too_far, words, key.open().update());
        CHECK(key.stored_period() == 0);
        key.time = start + allowed;
        key.open().update();
        CHECK(key.stored_period() == static_cast<std::uint64_t>(allowed / length));
    };
    far("mmm(ed25519)", day, 30 * day, "30 days");
    far("mmm(ed25519)", 365 * day, 365 * day, "30 days");  // One period is never too far.
    far("hw-ro", 1h, 3h, "a tenth");

    ClockKey slow("mmm(dsa-2048)", 1s);
    slow.time = start + 20 * day;
    CHECK_ERROR(too_far, "a minute's work", slow.open().update());
}

TEST_CASE("the clock ends a key by erasing it", "[clock]") {
    ClockKey key("isum(1,ed25519)", 1h);
    key.time = start + 1h;
    key.open().update();
    key.time = start + 100 * day;
    CHECK_ERROR(too_far, "30 days", key.open().update());
    key.time = start + 2h;
    CHECK_ERROR(key_spent, "used up", key.open().sign(some_data));
    CHECK(key.stored_period() == 2);
    CHECK_ERROR(key_spent, "used up", key.open().update());
}

TEST_CASE("a verifier rounds a time down, and distrusts the future", "[clock]") {
    ClockKey key("mmm(ed25519)", 1h);
    key.time = start + 5h;
    const fsig::Signature signature = key.open().sign(some_data);
    const auto verdict = [&](Time now, std::optional<fsig::Moment> before = {}) {
        return fsig::Verifier(key.public_key, {.before = before, .clock = [=] { return now; }})
            .verify(some_data, signature)
            .verdict;
    };
    CHECK(verdict(key.time - 5min) == Verdict::good);
    CHECK(verdict(key.time - 5min - 1s) == Verdict::from_future);
    CHECK(verdict(start - day) == Verdict::from_future);
    CHECK(verdict(start + day, start + 6h) == Verdict::good);
    CHECK(verdict(start + day, start + 6h - 1s) == Verdict::after_cutoff);
    CHECK(verdict(start + day, start - day) == Verdict::after_cutoff);

    // The schedule is under the fingerprint.
    const fsig::PublicKey shifted("mmm(ed25519)", {}, key.public_key.raw(),
                                  fsig::Schedule{start - day, 1h});
    CHECK(fsig::Verifier(shifted).verify(some_data, signature).verdict == Verdict::other_key);
    CHECK_ERROR(invalid_argument, "counts its periods",
                fsig::Verifier(StoredKey("ed25519").public_key, {.before = start}));
    CHECK_ERROR(invalid_argument, "signs once in a period", ClockKey("frog", 1h));
}

}  // namespace clock_test
