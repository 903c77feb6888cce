#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>

#include "src/os/process.hpp"

namespace fsig::detail {

/// A thread that does some work on time, and takes no signals.
class Timer {
public:
    using Wait = std::chrono::nanoseconds;

    /// Whether each tick runs under `hold_off_forks`.
    enum class Forks { go_on, wait };

    /// Calls `tick` after `first`, and then after each wait that it returns. `tick` must throw
    /// nothing of its own, and must let through what the thread's `ProgressScope` throws.
    Timer(Wait first, std::function<Wait()> tick, Forks forks = Forks::go_on);
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;
    /// Stops the thread, and abandons any long work that it is doing.
    ~Timer();

    /// Ends the current wait, or else the next one.
    void wake();

    /// Whether this process is a forked child, which has no such thread.
    [[nodiscard]] bool is_inherited() const { return process_ != this_process(); }
    /// Whether the fork came during a tick. What the tick works on cannot be destroyed then.
    [[nodiscard]] bool is_torn() const;

private:
    struct Thread;

    std::uint64_t process_ = this_process();
    std::unique_ptr<Thread> thread_;
};

}  // namespace fsig::detail
