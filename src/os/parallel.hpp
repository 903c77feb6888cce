#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string_view>
#include <thread>

#include "fsig/progress.hpp"
#include "src/os/key_work.hpp"

namespace fsig::detail {

/// Runs task(0) to task(count - 1), started in that order, on up to `fsig::threads()` threads, the
/// caller's among them. Each thread calls `scrub`, to wipe its stack and registers, when it has
/// done its share.
///
/// If a task throws, the rest are not started and the first exception is passed on. A call made
/// inside a task, or while another thread is using the workers, runs on its own thread alone.
/// The workers serve the caller's `KeyWork`, which can stop the call between any two tasks.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& task);

/// `parallel_for` for tasks that take tens of microseconds. If there are only a few, they run on
/// the calling thread, which is faster than waking workers. Calling `scrub` is then up to the
/// caller.
inline void parallel_if_many(std::size_t count, const std::function<void(std::size_t)>& task) {
    if (count >= 8) return parallel_for(count, task);
    for (std::size_t i = 0; i < count; ++i) task(i);
}

/// How many threads a `parallel_for` from here can expect.
[[nodiscard]] unsigned threads_at_hand();

/// Counts work done on any thread, and reports it on the thread that made the meter.
class ProgressMeter {
public:
    ProgressMeter(std::string_view stage, std::uint64_t total)
        : ProgressMeter(scoped_progress(), stage, total) {}
    /// For a part of a scheme, which may report to its whole and not to the caller.
    ProgressMeter(const Progress& progress, std::string_view stage, std::uint64_t total)
        : progress_(progress), stage_(stage), total_(total) {}

    void add(std::uint64_t amount) {
        const std::uint64_t done = done_ += amount;
        if (progress_ && std::this_thread::get_id() == owner_) progress_({stage_, done, total_});
        KeyWork::pulse();
    }

private:
    const Progress& progress_;
    std::string_view stage_;
    std::uint64_t total_;
    std::atomic<std::uint64_t> done_{0};
    std::thread::id owner_ = std::this_thread::get_id();
};

}  // namespace fsig::detail
