#include "fsig/time.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <ctime>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"

namespace fsig {

using detail::fail;

namespace {

namespace chrono = std::chrono;

constexpr const char* decimal_digits = "0123456789";

/// What a person typed, without the white space around it.
std::string typed(std::string_view text) {
    constexpr std::size_t max_bytes = 100;
    if (text.size() > max_bytes)
        fail(Errc::invalid_argument, "a time or duration has {} bytes; the limit is {}",
             text.size(), max_bytes);
    std::string bare(detail::trimmed(text));
    std::ranges::replace(bare, '\0', '?');
    return bare;
}

/// Moves `rest` past its first characters that are in `set`, and returns them.
std::string_view take_any(const char*& rest, const char* set) {
    const std::string_view run(rest, std::strspn(rest, set));
    rest += run.size();
    return run;
}

struct Unit {
    std::int64_t seconds;
    std::array<std::string_view, 3> names;
};

constexpr std::array<Unit, 5> units{{{604800, {"w", "wk", "week"}},
                                     {86400, {"d", "day", "day"}},
                                     {3600, {"h", "hr", "hour"}},
                                     {60, {"m", "min", "minute"}},
                                     {1, {"s", "sec", "second"}}}};

/// Takes a word, and returns its length in seconds, or 0 if there is no such unit.
std::int64_t take_unit(const char*& rest) {
    std::string name(take_any(rest, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"));
    if (name == "M") return 0;  // to some a minute, and to others a month
    for (char& letter : name) letter |= 0x20;
    if (name.size() > 2 && name.back() == 's') name.pop_back();
    for (const Unit& unit : units) {
        if (std::ranges::count(unit.names, name) != 0) return unit.seconds;
    }
    return 0;
}

}  // namespace

Time now(const Clock& clock) {
    return std::clamp(clock ? clock() : chrono::floor<Duration>(chrono::system_clock::now()),
                      Time{}, max_time);
}

Time parse_time(std::string_view text) {
    const auto wrong = [&](const char* why) { fail(Errc::invalid_argument, "'{}' {}", text, why); };
    std::string capitals = typed(text);
    for (char& c : capitals) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 0x20) : c;
    std::tm parts{};
    const char* rest = capitals.c_str();
    // `strptime` would also take a number that has lost a digit, so each part has a fixed width.
    const auto take = [&](const char* format, std::optional<std::ptrdiff_t> width = {}) {
        const char* const end = strptime(rest, format, &parts);
        if (end == nullptr || width.value_or(end - rest) != end - rest) return false;
        rest = end;
        return true;
    };

    if (!take("%Y-%m-%d", 10) || std::isdigit(static_cast<unsigned char>(*rest)) != 0)
        wrong("is not a time like 2030-01-31 or 2030-01-31T12:00:00Z");
    const auto date = chrono::year(parts.tm_year + 1900) / (parts.tm_mon + 1) / parts.tm_mday;
    if (!date.ok()) wrong("names a day that does not exist");
    if (*rest != '\0') {
        const bool has_time = take("T%R", 6) || take(" %R", 6);
        const bool lacks_fraction = has_time && take(":%S", 3) && (take(".") || take(",")) &&
                                    take_any(rest, decimal_digits).empty();
        if (!has_time || lacks_fraction || *rest == ':' || *rest == '.' || parts.tm_sec > 60)
            wrong("has no time of day like T12:00:00Z after its date");
        if (*rest == '\0') wrong("has no time zone; add Z for UTC, or an offset like +01:00");
        if (!(take(" UTC") || take(" GMT") || take(" %z")) || *rest != '\0' ||
            std::abs(parts.tm_gmtoff) >= 86400)
            wrong("has a time zone that is not Z or an offset like +01:00");
    }
    // A leap second counts as the one before it.
    const Time time = chrono::sys_days(date) + chrono::hours(parts.tm_hour) +
                      chrono::minutes(parts.tm_min) +
                      Duration(std::min(parts.tm_sec, 59) - parts.tm_gmtoff);
    if (time < Time{} || time > max_time) wrong("is not in the years 1970 to 9999");
    return time;
}

Duration parse_duration(std::string_view text) {
    const auto wrong = [&](std::string_view why) {
        fail(Errc::invalid_argument, "'{}' {}", text, why);
    };
    const std::string bare = typed(text);
    const char* rest = bare.c_str();
    __int128 total = 0;
    do {
        const std::string whole(take_any(rest, decimal_digits));
        const std::string fraction(*rest == '.' ? take_any(++rest, decimal_digits) : "");
        if (whole.empty() && fraction.empty()) wrong("is not a duration like 90m, 1h30m or 1d");
        if (whole.size() + fraction.size() > 20) wrong("has too many digits");
        take_any(rest, " \t");
        __int128 seconds = 0;
        for (const char digit : whole + fraction) seconds = 10 * seconds + (digit - '0');
        const std::int64_t unit = take_unit(rest);
        if (unit == 0) wrong("needs a unit: s, m, h, d or w. Give months and years in days");
        seconds *= unit;
        for (std::size_t i = 0; i < fraction.size(); ++i, seconds /= 10) {
            if (seconds % 10 != 0) wrong("is not a whole number of seconds");
        }
        total += seconds;
        take_any(rest, " \t");
    } while (*rest != '\0');
    if (total < 1 || total > max_duration.count())
        wrong("is not from 1s to " + to_text(max_duration));
    return Duration(static_cast<std::int64_t>(total));
}

std::string to_text(Time time) {
    return detail::formatted("{:%FT%TZ}", fmt::gmtime(time.time_since_epoch().count()));
}

std::string to_text(Duration duration) {
    std::string text;
    std::int64_t left = duration.count();
    if (left <= 0) return detail::formatted("{}s", left);
    for (const auto& [seconds, names] : units) {
        if (names[0] == "w" || left < seconds) continue;
        text += detail::formatted("{}{}", left / seconds, names[0]);
        left %= seconds;
    }
    return text;
}

Schedule Schedule::around(Time time, Duration length) {
    Schedule{time, length}.check();
    const Time midnight = std::chrono::floor<std::chrono::days>(time);
    return {time - (time - midnight) % length, length};
}

void Schedule::check() const {
    if (start < Time{} || start > max_time) {
        fail(Errc::invalid_argument, "the schedule starts outside the years 1970 to 9999");
    }
    if (length < Duration{1} || length > max_duration) {
        fail(Errc::invalid_argument, "a period's length is not from 1s to {}",
             to_text(max_duration));
    }
}

std::optional<Period> Schedule::period_at(Time time) const {
    check();
    if (time < start) return std::nullopt;
    return Period{static_cast<std::uint64_t>((time - start) / length)};
}

std::optional<Time> Schedule::start_of(Period period) const {
    if (period > period_at(max_time).value()) return std::nullopt;
    return start + length * static_cast<std::int64_t>(period.value);
}

}  // namespace fsig
