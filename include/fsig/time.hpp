#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "fsig/export.h"
#include "fsig/period.hpp"

/// Times of day, and the periods of a key that is bound to the clock.
namespace fsig {

/// Unix time: UTC, without leap seconds.
using Time = std::chrono::sys_seconds;
using Duration = std::chrono::seconds;

/// Times run from the start of 1970 to the end of 9999.
inline constexpr Time max_time{Duration{253402300799}};
inline constexpr Duration max_duration = std::chrono::days{36500};

/// Tells the time. An empty one stands for the system's.
using Clock = std::function<Time()>;

[[nodiscard]] FSIG_API Time now(const Clock& clock = {});

/// RFC 3339, as in "2030-01-31T12:00:00+01:00". The letters may be lower-case, the T a space, the
/// zone "UTC" or "+0100", and the seconds left out; their fraction is dropped. A bare date is its
/// midnight in UTC. Errors: `invalid_argument`, also for a time of day with no zone.
[[nodiscard]] FSIG_API Time parse_time(std::string_view text);

/// Such as "90m", "1d", "1h30m", "1.5 hours" or "2w": whole seconds, from 1 to `max_duration`.
/// Errors: `invalid_argument`.
[[nodiscard]] FSIG_API Duration parse_duration(std::string_view text);

/// As in "2030-01-31T11:00:00Z", and "1h30m".
[[nodiscard]] FSIG_API std::string to_text(Time time);
[[nodiscard]] FSIG_API std::string to_text(Duration duration);

/// Period p runs from `start + p * length` until the next begins.
struct FSIG_API Schedule {
    Time start;
    Duration length;

    /// One whose period 0 holds `time`, and starts at a round time of the UTC day.
    [[nodiscard]] static Schedule around(Time time, Duration length);

    /// Errors: `invalid_argument` if either is out of range.
    void check() const;

    /// Nothing before `start`.
    [[nodiscard]] std::optional<Period> period_at(Time time) const;
    /// Nothing after `max_time`.
    [[nodiscard]] std::optional<Time> start_of(Period period) const;

    friend bool operator==(const Schedule&, const Schedule&) = default;
};

/// A point in a key's life, said either way.
using Moment = std::variant<Period, Time>;

}  // namespace fsig
