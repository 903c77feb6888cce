#include "keys/pace.hpp"

#include <algorithm>

namespace fsig::detail {
namespace {

using Minutes = std::chrono::duration<double, std::ratio<60>>;

}  // namespace

double Pace::burst(std::uint64_t left) {
    return static_cast<double>(std::clamp<std::uint64_t>(left / 10, 1, 1000));
}

double Pace::per_minute(std::uint64_t left) const {
    if (per_minute_) return *per_minute_;
    return static_cast<double>(left) / Minutes(std::chrono::years(10)).count();
}

std::uint64_t Pace::take(std::uint64_t wanted, std::uint64_t left, Clock::time_point now) {
    const double earned = Minutes(now - updated_).count() * per_minute(left);
    budget_ = std::min(budget_ + earned, burst(left));
    updated_ = now;
    const auto taken = std::min(wanted, static_cast<std::uint64_t>(std::max(budget_, 0.0)));
    borrow(taken);
    return taken;
}

std::chrono::duration<double> Pace::time_to_next(std::uint64_t left) const {
    return Minutes(std::max(1 - budget_, 0.0) / per_minute(left));
}

}  // namespace fsig::detail
