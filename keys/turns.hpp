#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "keys/signing_rules.hpp"
#include "src/os/key_work.hpp"

namespace fsig::detail {

/// A lock that its callers get in the order in which they came. Their wait may be long, so each
/// one's `ProgressScope` can end it.
class Turns {
public:
    void lock() {
        std::unique_lock lock(mutex_);
        const auto own = waiting_.emplace(waiting_.end());
        try {
            while (!own->wait_for(lock, std::chrono::milliseconds(50),
                                  [&] { return own == waiting_.begin(); })) {
                lock.unlock();
                report_waiting(waiting_for_turn);
                lock.lock();
            }
        } catch (...) {
            lock.lock();
            leave(own);
            throw;
        }
    }

    void unlock() {
        const std::scoped_lock lock(mutex_);
        leave(waiting_.begin());
    }

private:
    using Queue = std::list<std::condition_variable>;

    void leave(Queue::iterator place) {
        waiting_.erase(place);
        if (!waiting_.empty()) waiting_.front().notify_one();
    }

    std::mutex mutex_;
    Queue waiting_;  // the first has the lock
};

}  // namespace fsig::detail
