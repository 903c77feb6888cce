#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "fsig/export.h"
#include "fsig/period.hpp"

/// Times and durations, and the schedule of a *clock-bound key*, whose periods are fixed spans of
/// time.
namespace fsig {

/// Unix time: UTC, without leap seconds.
using Time = std::chrono::sys_seconds;
using Duration = std::chrono::seconds;

/// The latest time that fsig accepts, which is the end of the year 9999. The earliest is the start
/// of 1970.
inline constexpr Time max_time{Duration{253402300799}};
/// The longest duration that fsig accepts.
inline constexpr Duration max_duration = std::chrono::days{36500};

/// A function that returns the current time. An empty `Clock` means the system's clock.
using Clock = std::function<Time()>;

/// Returns the current time according to `clock`.
[[nodiscard]] FSIG_API Time now(const Clock& clock = {});

/// Parses an RFC 3339 time, such as "2030-01-31T12:00:00+01:00". The letters may be lower-case, the
/// T may be a space, the zone may be written as "UTC" or "+0100", and the seconds may be left out.
/// A fraction of a second is dropped. A date alone means the start of that day in UTC.
/// Errors: `invalid_argument`, also if the text has a time of day but no zone.
[[nodiscard]] FSIG_API Time parse_time(std::string_view text);

/// Parses a duration such as "90m", "1d", "1h30m", "1.5 hours" or "2w". It must come to a whole
/// number of seconds, from 1 second to `max_duration`.
/// Errors: `invalid_argument`.
[[nodiscard]] FSIG_API Duration parse_duration(std::string_view text);

/// Formats a time in UTC, as in "2030-01-31T11:00:00Z".
[[nodiscard]] FSIG_API std::string to_text(Time time);
/// Formats a duration, as in "1h30m".
[[nodiscard]] FSIG_API std::string to_text(Duration duration);

/// The times of a clock-bound key's periods. Period p starts at `start + p * length`, and lasts
/// until the next period starts.
struct FSIG_API Schedule {
    Time start;
    Duration length;

    /// Returns a schedule whose period 0 contains `time`, and starts a whole number of `length`s
    /// after that day's midnight in UTC. For example, with one-hour periods, 12:34 gives a start of
    /// 12:00.
    [[nodiscard]] static Schedule around(Time time, Duration length);

    /// Throws `invalid_argument` if `start` or `length` is out of range.
    void check() const;

    /// Returns the period that contains `time`, or `nullopt` if `time` is before `start`.
    [[nodiscard]] std::optional<Period> period_at(Time time) const;
    /// Returns the time at which `period` starts, or `nullopt` if that is after `max_time`.
    [[nodiscard]] std::optional<Time> start_of(Period period) const;

    friend bool operator==(const Schedule&, const Schedule&) = default;
};

/// A point in a key's life, given as either a period or a time.
using Moment = std::variant<Period, Time>;

}  // namespace fsig
