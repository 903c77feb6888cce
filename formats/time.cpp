#include "fsig/time.hpp"

#include <algorithm>
#include <array>

#include "src/fail.hpp"

namespace fsig {

using detail::fail;

namespace {

namespace chrono = std::chrono;

constexpr std::size_t max_text_bytes = 100;

/// A cursor over what a person typed.
class Typed {
public:
    explicit Typed(std::string_view text) : rest_(text) {
        if (text.size() > max_text_bytes) {
            fail(Errc::invalid_argument, "a time or duration has {} bytes; the limit is {}",
                 text.size(), max_text_bytes);
        }
        skip_spaces();
        rest_ = rest_.substr(0, rest_.find_last_not_of(" \t\r\n") + 1);
    }

    [[nodiscard]] bool done() const { return rest_.empty(); }
    void skip_spaces() { run_of(" \t"); }
    std::string_view digits() { return run_of("0123456789"); }
    std::string_view word() {
        return run_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ");
    }

    bool take_one_of(std::string_view characters) {
        const bool found = !done() && characters.find(rest_[0]) != std::string_view::npos;
        rest_.remove_prefix(found ? 1 : 0);
        return found;
    }

    /// Exactly `count` digits.
    bool take_number(int& value, int count) {
        for (value = 0; count > 0; --count) {
            const char digit = done() ? '\0' : rest_[0];
            if (!take_one_of("0123456789")) return false;
            value = 10 * value + (digit - '0');
        }
        return true;
    }

private:
    std::string_view run_of(std::string_view characters) {
        const std::string_view run = rest_.substr(0, rest_.find_first_not_of(characters));
        rest_.remove_prefix(run.size());
        return run;
    }

    std::string_view rest_;
};

std::string lower_case(std::string_view letters) {
    std::string lower(letters);
    for (char& letter : lower) letter |= 0x20;
    return lower;
}

std::optional<Duration> take_time_of_day(Typed& in) {
    int hour = 0;
    int minute = 0;
    int second = 0;
    if (!in.take_number(hour, 2) || !in.take_one_of(":") || !in.take_number(minute, 2)) return {};
    if (in.take_one_of(":")) {
        if (!in.take_number(second, 2) || (in.take_one_of(".,") && in.digits().empty())) return {};
    }
    if (hour > 23 || minute > 59 || second > 60) return {};
    // A leap second counts as the one before it.
    return chrono::hours(hour) + chrono::minutes(minute) + Duration(std::min(second, 59));
}

std::optional<Duration> take_offset(Typed& in) {
    const bool ahead = in.take_one_of("+");
    if (!ahead && !in.take_one_of("-")) {
        const std::string name = lower_case(in.word());
        if (name == "z" || name == "utc" || name == "gmt") return Duration{0};
        return {};
    }
    int hour = 0;
    int minute = 0;
    if (!in.take_number(hour, 2)) return {};
    if ((in.take_one_of(":") || !in.done()) && !in.take_number(minute, 2)) return {};
    if (hour > 23 || minute > 59) return {};
    return (ahead ? 1 : -1) * (chrono::hours(hour) + chrono::minutes(minute));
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

/// 0 if there is no such unit.
std::int64_t seconds_in(std::string_view word) {
    if (word == "M") return 0;  // to some a minute, and to others a month
    std::string name = lower_case(word);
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
    Typed in(text);
    const auto wrong = [&](std::string_view why) {
        fail(Errc::invalid_argument, "'{}' {}", text, why);
    };
    int year = 0;
    int month = 0;
    int day = 0;
    if (!in.take_number(year, 4) || !in.take_one_of("-") || !in.take_number(month, 2) ||
        !in.take_one_of("-") || !in.take_number(day, 2)) {
        wrong("is not a time like 2030-01-31 or 2030-01-31T12:00:00Z");
    }
    const auto date = chrono::year(year) / month / day;
    if (!date.ok()) wrong("names a day that does not exist");
    Time time = chrono::sys_days(date);
    if (!in.done()) {
        const auto of_day = in.take_one_of("Tt ") ? take_time_of_day(in) : std::nullopt;
        if (!of_day) wrong("has no time of day like T12:00:00Z after its date");
        in.skip_spaces();
        if (in.done()) wrong("has no time zone; add Z for UTC, or an offset like +01:00");
        const auto offset = take_offset(in);
        if (!offset || !in.done()) wrong("has a time zone that is not Z or an offset like +01:00");
        time += *of_day - *offset;
    }
    if (time < Time{} || time > max_time) wrong("is not in the years 1970 to 9999");
    return time;
}

Duration parse_duration(std::string_view text) {
    Typed in(text);
    const auto wrong = [&](std::string_view why) {
        fail(Errc::invalid_argument, "'{}' {}", text, why);
    };
    __int128 total = 0;
    do {
        const std::string_view whole = in.digits();
        const std::string_view fraction = in.take_one_of(".") ? in.digits() : "";
        if (whole.empty() && fraction.empty()) wrong("is not a duration like 90m, 1h30m or 1d");
        if (whole.size() + fraction.size() > 20) wrong("has too many digits");
        in.skip_spaces();
        __int128 seconds = 0;
        for (const std::string_view digits : {whole, fraction}) {
            for (const char digit : digits) seconds = 10 * seconds + (digit - '0');
        }
        const std::int64_t unit = seconds_in(in.word());
        if (unit == 0) wrong("needs a unit: s, m, h, d or w. Give months and years in days");
        seconds *= unit;
        for (std::size_t i = 0; i < fraction.size(); ++i, seconds /= 10) {
            if (seconds % 10 != 0) wrong("is not a whole number of seconds");
        }
        total += seconds;
        in.skip_spaces();
    } while (!in.done());
    if (total < 1 || total > max_duration.count())
        wrong("is not from 1s to " + to_text(max_duration));
    return Duration(static_cast<std::int64_t>(total));
}

std::string to_text(Time time) {
    const auto midnight = chrono::floor<chrono::days>(time);
    const chrono::year_month_day date(midnight);
    const chrono::hh_mm_ss of_day(time - midnight);
    return detail::formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()),
                             static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()),
                             of_day.hours().count(), of_day.minutes().count(),
                             of_day.seconds().count());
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

}  // namespace fsig
