#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "fsig/progress.hpp"

namespace fsig::detail {

/// The callback of this thread's `ProgressScope`, which is empty if there is none.
[[nodiscard]] const Progress& scoped_progress();

/// Tells this thread's `ProgressScope` of a wait, so that it can stop the call. Returns false if
/// there is no scope.
bool report_waiting(std::string_view stage);

/// The progress of making or moving one key, however deeply its schemes are nested and whichever
/// threads do the work.
///
/// The parts of a key do not know of each other, so they don't report to the callback. Each adds
/// its estimated cost to the one `KeyWork` that its thread is serving, and `parallel_for` passes
/// that on to its workers. If the callback throws, every thread throws the same at its next `add`
/// or `pulse`.
class KeyWork {
public:
    /// Has no effect if there is no callback, or if this thread already serves a `KeyWork`.
    /// Otherwise it calls `estimate`, which returns the seconds that the whole work would take on
    /// one core.
    KeyWork(const Progress& progress, std::string_view stage,
            const std::function<double()>& estimate);
    KeyWork(const KeyWork&) = delete;
    KeyWork& operator=(const KeyWork&) = delete;
    ~KeyWork();

    /// Counts work that was estimated at this many seconds. It may throw, so it must come before
    /// the step that changes a key.
    static void add(double seconds);

    /// Gives the callback a chance to cancel the work, without adding any progress. It is cheap,
    /// and it may throw.
    static void pulse();

    /// Makes a callback for a step that reports progress in its own units. When the step reports a
    /// fraction as done, the callback adds that fraction of `estimate` to the current work.
    [[nodiscard]] static Progress share(const std::function<double()>& estimate);

    /// The work that this thread is serving, or null.
    [[nodiscard]] static KeyWork*& current();

private:
    using Clock = std::chrono::steady_clock;

    void report();

    const Progress& progress_;
    std::string_view stage_;
    std::uint64_t total_ns_ = 0;
    std::thread::id owner_ = std::this_thread::get_id();
    // These change through `current()`, even where the object itself is a constant.
    mutable std::atomic<std::uint64_t> done_ns_{0};
    mutable Clock::time_point last_report_;
    mutable std::atomic<bool> stopped_{false};
    mutable std::exception_ptr reason_;  // set before `stopped_`
};

}  // namespace fsig::detail
