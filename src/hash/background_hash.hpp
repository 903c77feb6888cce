#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <vector>

#include "src/hash/hash.hpp"

namespace fsig::detail {

/// SHA-256 of a stream, with large pieces hashed on a thread of its own while the caller fetches
/// more. It holds a few mebibytes at most, and only the process that made it may use it.
class BackgroundHash {
public:
    static constexpr std::size_t max_prefixes = 255;

    BackgroundHash() = default;
    BackgroundHash(const BackgroundHash&) = delete;
    BackgroundHash& operator=(const BackgroundHash&) = delete;
    ~BackgroundHash();

    void update(ByteView data);
    /// Returns the lengths and digests of some of the stream's beginnings, shortest first, and at
    /// most `max_prefixes` of them. Each ends where a piece did. They are densest near the end.
    [[nodiscard]] std::vector<std::pair<std::uint64_t, Digest>> prefixes();
    /// Returns the digest, and resets the hash for a new stream.
    [[nodiscard]] Digest finish();

private:
    /// The stream after its piece number `index`.
    struct Point {
        std::uint64_t index = 0;
        std::uint64_t size = 0;
        Sha256 hash;
    };

    void serve();
    void take(ByteView piece);

    // Only the background thread may use these two while anything is queued.
    Point now_;
    std::vector<Point> earlier_;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Bytes> queued_;
    std::vector<Bytes> spare_;
    bool stop_ = false;
    std::thread thread_;
};

}  // namespace fsig::detail
