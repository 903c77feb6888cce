#include "signer/agent/journal.hpp"

#include <utility>

#include "src/fail.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

Journal::Journal(Sink sink) : sink_(sink ? std::move(sink) : [](const std::string&) {}) {
    const DeferSignals for_other_threads;
    thread_ = std::thread([this] {
        for (bool stop = false; !stop;) {
            {
                std::unique_lock lock(posted_mutex_);
                changed_.wait(lock, [&] { return stopping_ || !posted_.empty(); });
                stop = stopping_;
            }
            const std::scoped_lock lock(sink_mutex_);
            write_posted();
        }
    });
}

Journal::~Journal() {
    {
        const std::scoped_lock lock(posted_mutex_);
        stopping_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Journal::write(const std::string& line) {
    const std::scoped_lock lock(sink_mutex_);
    write_posted();
    sink_(line);
}

void Journal::post(std::string line) {
    const std::scoped_lock lock(posted_mutex_);
    if (posted_.size() < max_waiting_lines) {
        posted_.push_back(std::move(line));
    } else {
        ++left_out_;
    }
    changed_.notify_one();
}

void Journal::write_posted() {
    std::unique_lock lock(posted_mutex_);
    const std::vector<std::string> lines = std::exchange(posted_, {});
    const std::size_t left_out = std::exchange(left_out_, 0);
    lock.unlock();
    for (const std::string& line : lines) sink_(line);
    if (left_out != 0)
        sink_(fmt::format("left out {} lines about the key while the log was blocked", left_out));
}

}  // namespace fsig::detail
