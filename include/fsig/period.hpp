#pragma once

#include <compare>
#include <cstdint>

namespace fsig {

/// One of a key's periods, counted from 0.
struct Period {
    std::uint64_t value = 0;

    constexpr Period() = default;
    constexpr explicit Period(std::uint64_t period) : value(period) {}
    friend constexpr auto operator<=>(Period, Period) = default;
};

/// A number of periods.
struct PeriodCount {
    std::uint64_t value = 0;

    constexpr PeriodCount() = default;
    constexpr explicit PeriodCount(std::uint64_t count) : value(count) {}
    friend constexpr auto operator<=>(PeriodCount, PeriodCount) = default;

    /// The period after the last. A key that gets there holds no secret.
    [[nodiscard]] constexpr Period end() const { return Period{value}; }
};

}  // namespace fsig
