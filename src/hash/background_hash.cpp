#include "src/hash/background_hash.hpp"

#include <bit>
#include <utility>

#include "fsig/runtime.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t least_queued_bytes = std::size_t{32} << 10;
constexpr std::size_t piece_bytes = std::size_t{256} << 10;
constexpr std::size_t max_queued = 16;

}  // namespace

BackgroundHash::~BackgroundHash() {
    if (!thread_.joinable()) return;
    {
        const std::scoped_lock lock(mutex_);
        stop_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void BackgroundHash::update(ByteView data) {
    std::unique_lock lock(mutex_);
    if (queued_.empty() && (data.size() < least_queued_bytes || threads() == 1)) return take(data);
    if (!thread_.joinable()) {
        const DeferSignals it_takes_no_signals;
        thread_ = std::thread([this] { serve(); });
    }
    while (!data.empty()) {
        changed_.wait(lock, [&] { return queued_.size() < max_queued; });
        Bytes piece;
        if (!spare_.empty()) {
            piece = std::move(spare_.back());
            spare_.pop_back();
        }
        lock.unlock();
        const ByteView part = data.first(std::min(data.size(), piece_bytes));
        piece.assign(part.begin(), part.end());
        data = data.subspan(part.size());
        lock.lock();
        queued_.push_back(std::move(piece));
        // Waking the thread costs about as much as hashing a small piece.
        if (part.size() == piece_bytes || queued_.size() >= max_queued / 2) changed_.notify_all();
    }
}

Digest BackgroundHash::finish() {
    std::unique_lock lock(mutex_);
    changed_.notify_all();
    changed_.wait(lock, [&] { return queued_.empty(); });
    earlier_.clear();
    return std::exchange(now_, {}).hash.finish();
}

std::vector<std::pair<std::uint64_t, Digest>> BackgroundHash::prefixes() {
    std::unique_lock lock(mutex_);
    changed_.notify_all();
    changed_.wait(lock, [&] { return queued_.empty(); });
    std::vector<std::pair<std::uint64_t, Digest>> all;
    all.reserve(earlier_.size());
    for (Point point : earlier_) all.emplace_back(point.size, point.hash.finish());
    return all;
}

void BackgroundHash::take(ByteView piece) {
    if (piece.empty()) return;
    // This leaves the first point, and four for each doubling of the distance from the end.
    if (earlier_.size() == max_prefixes)
        std::erase_if(earlier_, [&](const Point& point) {
            return (point.index - 1) % std::bit_floor((now_.index - point.index) / 4 | 1) != 0;
        });
    if (now_.size != 0) earlier_.push_back(now_);
    now_.hash.update(piece);
    now_.size += piece.size();
    ++now_.index;
}

void BackgroundHash::serve() {
    for (std::unique_lock lock(mutex_);;) {
        changed_.wait(lock, [&] { return stop_ || !queued_.empty(); });
        if (stop_) return;
        const ByteView piece = queued_.front();
        lock.unlock();
        take(piece);
        lock.lock();
        spare_.push_back(std::move(queued_.front()));
        queued_.pop_front();
        changed_.notify_all();
    }
}

}  // namespace fsig::detail
