#include "src/os/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>

#include "fsig/runtime.hpp"
#include "src/fail.hpp"
#include "src/os/signals.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {
namespace {

std::atomic<unsigned> chosen_threads{0};
thread_local bool inside_task = false;

unsigned count_cores() {
    cpu_set_t allowed;
    const unsigned cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                               ? static_cast<unsigned>(CPU_COUNT(&allowed))
                               : std::thread::hardware_concurrency();
    return std::clamp(cores, 1U, max_threads);
}

class Job {
public:
    Job(std::size_t count, const std::function<void(std::size_t)>& task)
        : count_(count), task_(task) {}

    void work() noexcept {
        const bool was_inside = std::exchange(inside_task, inside_task || count_ > 1);
        auto* const served_before = std::exchange(detail::KeyWork::current(), key_work_);
        attempt([this] {
            for (std::size_t i = next_++; i < count_; i = next_++) {
                detail::KeyWork::pulse();
                task_(i);
            }
        });
        detail::KeyWork::current() = served_before;
        inside_task = was_inside;
        detail::scrub();
    }

    /// Runs `action`. If it throws, no more tasks start, and the job keeps its first exception.
    void attempt(const auto& action) noexcept {
        try {
            action();
        } catch (...) {
            next_ = count_;
            if (!failed_.exchange(true)) error_ = std::current_exception();
        }
    }

    void pass_on_error() const {
        if (error_) std::rethrow_exception(error_);
    }

private:
    std::size_t count_;
    const std::function<void(std::size_t)>& task_;
    detail::KeyWork* key_work_ = detail::KeyWork::current();
    std::atomic<std::size_t> next_{0};
    std::atomic<bool> failed_{false};
    std::exception_ptr error_;
};

/// Polls `ready` for a moment before the caller sleeps, because waking a sleeping thread takes a
/// fair part of the time of a key update.
void watch_briefly(const auto& ready) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(100);
    while (!ready() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
}

/// Workers that start when first needed and then sleep between jobs for the life of the process.
class Pool {
public:
    static Pool& instance() {
        static Pool* pool = new Pool;
        // A forked child gets a new pool: it has none of the workers, and may have inherited a
        // locked mutex.
        [[maybe_unused]] static const int registered =
            pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
        return *pool;
    }

    /// Works on `job` with up to `helpers` workers, and returns when all of them have left it.
    void run(Job& job, unsigned helpers) {
        const std::unique_lock turn(turn_, std::try_to_lock);
        if (!turn) return job.work();
        hire(helpers);
        {
            const std::scoped_lock lock(mutex_);
            job_ = &job;
            vacancies_ = helpers;
        }
        for (unsigned i = 0; i < helpers; ++i) posted_.notify_one();
        job.work();
        {
            const std::scoped_lock lock(mutex_);
            vacancies_ = 0;
        }
        const auto all_left = [this] { return working_ == 0; };
        watch_briefly(all_left);
        std::unique_lock lock(mutex_);
        // A worker's last task may be long, and only this thread can ask whether to stop it.
        while (!left_.wait_for(lock, std::chrono::milliseconds(50), all_left)) {
            lock.unlock();
            job.attempt(detail::KeyWork::pulse);
            lock.lock();
        }
    }

private:
    void hire(unsigned wanted) {
        if (hired_ >= wanted) return;
        const detail::DeferSignals workers_take_no_signals;
        try {
            for (; hired_ < wanted; ++hired_) std::thread([this] { serve(); }).detach();
        } catch (const std::system_error&) {
            return;  // The system allows no more threads: those that we have do the work.
        }
    }

    [[noreturn]] void serve() {
        const auto wanted = [this] { return vacancies_ > 0; };
        for (;;) {
            watch_briefly(wanted);
            std::unique_lock lock(mutex_);
            posted_.wait(lock, wanted);
            --vacancies_;
            ++working_;
            Job& job = *job_;
            lock.unlock();
            job.work();
            lock.lock();
            if (--working_ == 0) left_.notify_one();
        }
    }

    std::mutex turn_;  // held by the one caller that the workers serve; guards hired_
    unsigned hired_ = 0;

    std::mutex mutex_;  // guards changes to what follows
    std::condition_variable posted_;
    std::condition_variable left_;
    Job* job_ = nullptr;
    std::atomic<unsigned> vacancies_{0};
    std::atomic<unsigned> working_{0};
};

}  // namespace

unsigned threads() noexcept {
    static const unsigned cores = count_cores();
    const unsigned chosen = chosen_threads;
    return chosen != 0 ? chosen : cores;
}

void set_threads(unsigned count) {
    if (count > max_threads) {
        detail::fail(Errc::invalid_argument, "{} threads asked for; the limit is {}", count,
                     max_threads);
    }
    chosen_threads = count;
}

unsigned detail::threads_at_hand() {
    return inside_task ? 1 : threads();
}

void detail::parallel_for(std::size_t count, const std::function<void(std::size_t)>& task) {
    Job job(count, task);
    const auto team = static_cast<unsigned>(std::min<std::size_t>(count, threads_at_hand()));
    if (team > 1) {
        Pool::instance().run(job, team - 1);
    } else {
        job.work();
    }
    job.pass_on_error();
}

}  // namespace fsig
