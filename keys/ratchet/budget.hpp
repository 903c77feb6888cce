#pragma once

#include <algorithm>

#include "fsig/time.hpp"

/// An NV index may last only about 100,000 writes, and each of a store's two takes every other
/// step. So a step costs an hour, and the store records until when its steps have been paid for. At
/// that rate the indices last 22 years.
namespace fsig::detail {

inline constexpr std::chrono::hours cost_of_a_step{1};
inline constexpr int steps_in_a_burst = 10;

/// A *last* step is one that nothing may come back to make up for, as when a key has been erased.
/// It may draw on a second burst. `none` is for a change that erases nothing of the key.
enum class Step { none, ordinary, last };

/// Returns the time that is paid for after a step at `now`, or nothing if the step must wait.
[[nodiscard]] inline std::optional<Time> pay_for_step(Time paid_until, Time now, Step step) {
    if (step == Step::none) return std::nullopt;
    const auto burst = steps_in_a_burst * cost_of_a_step;
    // The clock has been set back, and must not put the next step off for as long.
    if (paid_until > now + 2 * burst + cost_of_a_step) return now + burst;
    const Time after = std::max(paid_until, now) + cost_of_a_step;
    return after <= now + (step == Step::last ? 2 : 1) * burst ? std::optional(after)
                                                               : std::nullopt;
}

}  // namespace fsig::detail
