#include "src/os/timer.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "fsig/progress.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

struct Timer::Thread {
    /// It is no `std::exception`, so that a tick's own handlers let it through.
    struct Stopping {};

    void run(Wait wait, const std::function<Wait()>& tick, Forks forks) try {
        const ProgressScope scope([&](const ProgressReport&) {
            if (stopping) throw Stopping();
        });
        for (;;) {
            {
                std::unique_lock lock(mutex);
                stop.wait_for(lock, wait, [&] { return stopping || is_woken; });
                is_woken = false;
            }
            if (stopping) return;
            std::shared_lock<std::shared_timed_mutex> no_fork;
            if (forks == Forks::wait) no_fork = hold_off_forks();
            is_ticking = true;
            wait = tick();
            is_ticking = false;
        }
    } catch (const Stopping&) {
        is_ticking = false;
    }

    std::mutex mutex;
    std::condition_variable stop;
    bool is_woken = false;
    std::atomic<bool> stopping{false};
    std::atomic<bool> is_ticking{false};
    std::thread thread;
};

Timer::Timer(Wait first, std::function<Wait()> tick, Forks forks)
    : thread_(std::make_unique<Thread>()) {
    // The first call sets things up, and the caller must not be able to fork in the middle of that.
    if (forks == Forks::wait) static_cast<void>(hold_off_forks());
    const DeferSignals for_other_threads;
    thread_->thread = std::thread(&Thread::run, thread_.get(), first, std::move(tick), forks);
}

Timer::~Timer() {
    if (is_inherited()) {
        [[maybe_unused]] const Thread* left = thread_.release();
        return;
    }
    {
        const std::scoped_lock lock(thread_->mutex);
        thread_->stopping = true;
    }
    thread_->stop.notify_all();
    thread_->thread.join();
}

void Timer::wake() {
    const std::scoped_lock lock(thread_->mutex);
    thread_->is_woken = true;
    thread_->stop.notify_all();
}

bool Timer::is_torn() const {
    return is_inherited() && thread_->is_ticking;
}

}  // namespace fsig::detail
