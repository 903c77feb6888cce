#include "keys/agent/journal.hpp"

#include <utility>

#include "src/fail.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

Journal::Journal(Sink sink) : sink_(sink ? std::move(sink) : [](const std::string&) {}) {
    const DeferSignals for_other_threads;
    thread_ = std::thread([this] { pass_on_entries(); });
}

Journal::~Journal() {
    {
        const std::scoped_lock lock(mutex_);
        stopping_ = true;
    }
    added_.notify_one();
    thread_.join();
}

bool Journal::is_blocked() const {
    return writing_since_ && Steady::now() - *writing_since_ >= patience;
}

std::optional<Error> Journal::write(std::vector<std::string> lines) {
    std::unique_lock lock(mutex_);
    if (is_blocked()) {
        add_or_count(std::move(lines));
    } else {
        const auto entry = waiting_.emplace_back(std::make_shared<Entry>(Entry{std::move(lines)}));
        added_.notify_one();
        while (!entry->is_done && !is_blocked())
            passed_on_.wait_for(lock, std::chrono::milliseconds(100));
        if (entry->is_done) return entry->failure;
    }
    return Error(Errc::storage, "the agent's log is blocked, because nothing is reading it");
}

void Journal::post(std::string line) {
    const std::scoped_lock lock(mutex_);
    add_or_count({std::move(line)});
}

void Journal::add_or_count(std::vector<std::string> lines) {
    if (lines.empty()) return;
    if (waiting_.size() < max_waiting_entries) {
        waiting_.push_back(std::make_shared<Entry>(Entry{std::move(lines)}));
    } else {
        left_out_ += lines.size();
    }
    added_.notify_one();
}

std::optional<Error> Journal::problem() {
    std::unique_lock lock(mutex_);
    if (!waiting_.empty()) {
        lock.unlock();
        if (auto blocked = write({})) return blocked;
        lock.lock();
    }
    if (!last_line_failed_) return std::nullopt;
    lock.unlock();
    return write({"can write its log again"});
}

void Journal::pass_on_entries() {
    std::unique_lock lock(mutex_);
    for (;;) {
        added_.wait(lock, [&] { return stopping_ || !waiting_.empty(); });
        if (waiting_.empty()) return;
        const std::shared_ptr<Entry> entry = waiting_.front();
        for (const std::string& line : entry->lines) {
            writing_since_ = Steady::now();
            lock.unlock();
            std::optional<Error> failure;
            try {
                sink_(line);
            } catch (const std::exception& error) {
                failure = Error(Errc::storage,
                                formatted("the agent cannot write its log: {}", error.what()));
            }
            lock.lock();
            writing_since_.reset();
            last_line_failed_ = failure.has_value();
            if (failure) entry->failure = failure;
        }
        entry->is_done = true;
        waiting_.pop_front();
        if (left_out_ != 0 && waiting_.size() < max_waiting_entries / 2)
            add_or_count({formatted("left out {} lines while the log was blocked",
                                    std::exchange(left_out_, 0))});
        passed_on_.notify_all();
    }
}

}  // namespace fsig::detail
