#pragma once

#include <compare>
#include <cstdint>

/// A forward-secure key's life is divided into numbered *periods*. The key signs in its current
/// period, and moving it to a later period erases its ability to sign for earlier ones. A period
/// and a number of periods are distinct types, so that mixing them up fails to compile.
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

    /// Returns the period after the last one. A key that reaches it is *spent*, and holds no
    /// secret.
    [[nodiscard]] constexpr Period end() const { return Period{value}; }
};

}  // namespace fsig
