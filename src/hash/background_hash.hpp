#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

#include "src/hash/hash.hpp"

namespace fsig::detail {

/// SHA-256 of a stream, with large pieces hashed on a thread of its own while the caller fetches
/// more. It holds a few mebibytes at most, and only the process that made it may use it.
class BackgroundHash {
public:
    BackgroundHash() = default;
    BackgroundHash(const BackgroundHash&) = delete;
    BackgroundHash& operator=(const BackgroundHash&) = delete;
    ~BackgroundHash();

    void update(ByteView data);
    /// Returns the digest, and resets the hash for a new stream.
    [[nodiscard]] Digest finish();

private:
    void serve();

    Sha256 hash_;  // only the background thread may use this while anything is queued
    std::mutex mutex_;
    std::condition_variable changed_;
    std::deque<Bytes> queued_;
    std::vector<Bytes> spare_;
    bool stop_ = false;
    std::thread thread_;
};

}  // namespace fsig::detail
