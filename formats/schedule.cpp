#include "fsig/time.hpp"
#include "src/fail.hpp"

namespace fsig {

Schedule Schedule::around(Time time, Duration length) {
    Schedule{time, length}.check();
    const Time midnight = std::chrono::floor<std::chrono::days>(time);
    return {time - (time - midnight) % length, length};
}

void Schedule::check() const {
    if (start < Time{} || start > max_time) {
        detail::fail(Errc::invalid_argument, "the schedule starts outside the years 1970 to 9999");
    }
    if (length < Duration{1} || length > max_duration) {
        detail::fail(Errc::invalid_argument, "a period's length is not from 1s to {}",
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
