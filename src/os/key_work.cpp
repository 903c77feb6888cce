#include "src/os/key_work.hpp"

#include <algorithm>
#include <utility>

namespace fsig {
namespace {

thread_local const Progress* scoped_callback = nullptr;

std::uint64_t nanoseconds_in(double seconds) {
    return static_cast<std::uint64_t>(std::clamp(seconds * 1e9, 0.0, 1e18));
}

}  // namespace

ProgressScope::ProgressScope(Progress progress)
    : outer_(std::exchange(scoped_callback, &progress_)) {
    if (!progress) return;
    progress_ = [callback = std::move(progress)](const ProgressReport& report) {
        const ProgressScope none({});
        callback(report);
    };
}

ProgressScope::~ProgressScope() {
    scoped_callback = outer_;
}

namespace detail {

const Progress& scoped_progress() {
    static const Progress& none = *new Progress;
    return scoped_callback != nullptr ? *scoped_callback : none;
}

bool report_waiting(std::string_view stage) {
    const Progress& progress = scoped_progress();
    if (progress) progress({stage});
    return bool{progress};
}

KeyWork*& KeyWork::current() {
    thread_local KeyWork* work = nullptr;
    return work;
}

KeyWork::KeyWork(const Progress& progress, std::string_view stage,
                 const std::function<double()>& estimate)
    : progress_(progress), stage_(stage) {
    if (!progress_ || current() != nullptr) return;
    total_ns_ = std::max<std::uint64_t>(nanoseconds_in(estimate()), 1);
    last_report_ = Clock::now();
    current() = this;
}

KeyWork::~KeyWork() {
    if (current() == this) current() = nullptr;
}

void KeyWork::report() {
    if (stopped_) std::rethrow_exception(reason_);
    if (std::this_thread::get_id() != owner_) return;
    // The callback may use other keys. Their progress must not be counted as part of this work.
    current() = nullptr;
    try {
        progress_({stage_, std::min(done_ns_.load(), total_ns_), total_ns_});
    } catch (...) {
        reason_ = std::current_exception();
        stopped_ = true;
    }
    current() = this;
    if (stopped_) std::rethrow_exception(reason_);
    last_report_ = Clock::now();
}

void KeyWork::add(double seconds) {
    KeyWork* const work = current();
    if (work == nullptr) return;
    work->done_ns_ += nanoseconds_in(seconds);
    work->report();
}

void KeyWork::pulse() {
    KeyWork* const work = current();
    if (work == nullptr) return;
    if (work->stopped_ || (std::this_thread::get_id() == work->owner_ &&
                           Clock::now() - work->last_report_ > std::chrono::milliseconds(20)))
        work->report();
}

Progress KeyWork::share(const std::function<double()>& estimate) {
    if (current() == nullptr) return {};
    return [seconds = estimate(), counted = 0.0](const ProgressReport& report) mutable {
        const double part = static_cast<double>(report.done) / static_cast<double>(report.total);
        add(seconds * (part - std::exchange(counted, part)));
    };
}

}  // namespace detail
}  // namespace fsig
