#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <optional>

namespace fsig::detail {

/// An open signer's budget of moves, which keeps a flood of calls from using the key up.
///
/// The budget holds a burst of 1,000 moves, or a tenth of the periods that are left if that is
/// less, but at least one. It refills at the rate that would make those periods last ten years.
/// Each call is told how many periods are `left`.
class Pace {
public:
    using Clock = std::chrono::steady_clock;

    /// The budget starts full.
    explicit Pace(std::uint64_t left, Clock::time_point now = Clock::now())
        : budget_(burst(left)), updated_(now) {}

    void set_per_minute(std::uint32_t periods) { per_minute_ = periods; }
    [[nodiscard]] bool is_set_by_hand() const { return per_minute_.has_value(); }
    [[nodiscard]] double per_minute(std::uint64_t left) const {
        if (per_minute_) return *per_minute_;
        return static_cast<double>(left) / Minutes(std::chrono::years(10)).count();
    }

    /// Takes as many of `wanted` moves as the budget holds, and returns their number.
    [[nodiscard]] std::uint64_t take(std::uint64_t wanted, std::uint64_t left,
                                     Clock::time_point now = Clock::now()) {
        const double earned = Minutes(now - updated_).count() * per_minute(left);
        budget_ = std::min(budget_ + earned, burst(left));
        updated_ = now;
        const auto taken = std::min(wanted, static_cast<std::uint64_t>(std::max(budget_, 0.0)));
        borrow(taken);
        return taken;
    }

    /// Takes moves that the budget may not hold. Later calls then wait for the debt.
    void borrow(std::uint64_t moves) { budget_ -= static_cast<double>(moves); }
    /// Returns moves that were taken and not used.
    void give_back(std::uint64_t moves) { budget_ += static_cast<double>(moves); }

    /// How long after the latest `take` the budget will hold a move.
    [[nodiscard]] std::chrono::duration<double> time_to_next(std::uint64_t left) const {
        return Minutes(std::max(1 - budget_, 0.0) / per_minute(left));
    }

private:
    using Minutes = std::chrono::duration<double, std::ratio<60>>;

    [[nodiscard]] static double burst(std::uint64_t left) {
        return static_cast<double>(std::clamp<std::uint64_t>(left / 10, 1, 1000));
    }

    double budget_;
    Clock::time_point updated_;
    std::optional<std::uint32_t> per_minute_;
};

}  // namespace fsig::detail
