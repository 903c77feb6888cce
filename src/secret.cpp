#include "fsig/secret.hpp"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <limits>
#include <mutex>
#include <new>
#include <utility>

#include "src/sodium.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace fsig {
namespace {

constexpr std::size_t page_bytes = 4096;
/// libsodium puts a canary before a block and a guard page right after it. A block this much
/// short of whole pages has room for the canary, and starts on a 64-byte boundary.
constexpr std::size_t headroom_bytes = 64;
constexpr std::size_t largest_spare_bytes = std::size_t{256} << 10;

std::atomic<bool> all_locked{true};
std::atomic<std::size_t> live_buffers{0};

std::size_t capacity_for(std::size_t size_bytes) {
    if (size_bytes > std::numeric_limits<std::size_t>::max() / 2) throw std::bad_alloc();
    const std::size_t pages = (size_bytes + headroom_bytes + page_bytes - 1) / page_bytes;
    const bool small = pages * page_bytes <= largest_spare_bytes;
    return (small ? std::bit_ceil(pages) : pages) * page_bytes - headroom_bytes;
}

/// Wiped blocks kept for reuse: a new one costs six system calls, as much as a signature.
class Spares {
public:
    static Spares& instance() {
        // Never destroyed, so that a static SecretBuffer may outlive every other static.
        static Spares& spares = *new Spares;
        return spares;
    }

    std::uint8_t* take(std::size_t capacity) {
        const std::scoped_lock lock(mutex_);
        for (std::size_t i = count_; i-- > 0;) {
            if (blocks_[i].capacity != capacity) continue;
            total_bytes_ -= capacity;
            return std::exchange(blocks_[i], blocks_[--count_]).data;
        }
        return nullptr;
    }

    bool keep(std::uint8_t* data, std::size_t capacity) {
        const std::scoped_lock lock(mutex_);
        if (capacity > largest_spare_bytes || count_ == blocks_.size() ||
            total_bytes_ + capacity > max_total_bytes) {
            return false;
        }
        blocks_[count_++] = {data, capacity};
        total_bytes_ += capacity;
        return true;
    }

private:
    struct Block {
        std::uint8_t* data;
        std::size_t capacity;
    };
    static constexpr std::size_t max_total_bytes = std::size_t{2} << 20;

    Spares() {
        pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                       [] { instance().start_afresh(); });
    }

    /// A child inherits the blocks but not their memory locks.
    void start_afresh() {
        count_ = total_bytes_ = 0;
        if (live_buffers != 0) all_locked = false;
        mutex_.unlock();
    }

    std::mutex mutex_;
    std::array<Block, 128> blocks_{};
    std::size_t count_ = 0;
    std::size_t total_bytes_ = 0;
};

std::uint8_t* allocate_zeros(std::size_t capacity) {
    if (auto* spare = Spares::instance().take(capacity)) return spare;
    detail::start_sodium();
    void* block = sodium_malloc(capacity);
    if (block == nullptr) throw std::bad_alloc();
    // sodium_malloc has tried to lock the block, but does not say whether it could.
    if (sodium_mlock(block, capacity) != 0) all_locked = false;
    std::memset(block, 0, capacity);
    ASAN_POISON_MEMORY_REGION(block, capacity);
    return static_cast<std::uint8_t*>(block);
}

}  // namespace

// Invariant: the bytes from size_ to capacity_ are zero.

SecretBuffer::SecretBuffer(std::size_t size_bytes) {
    if (size_bytes == 0) return;
    capacity_ = capacity_for(size_bytes);
    data_ = allocate_zeros(capacity_);
    size_ = size_bytes;
    ++live_buffers;
    ASAN_UNPOISON_MEMORY_REGION(data_, size_);
}

SecretBuffer SecretBuffer::copy_of(ByteView bytes) {
    SecretBuffer copy(bytes.size());
    std::ranges::copy(bytes, copy.data_);
    return copy;
}

SecretBuffer::SecretBuffer(SecretBuffer&& other) noexcept {
    *this = std::move(other);
}

SecretBuffer& SecretBuffer::operator=(SecretBuffer&& other) noexcept {
    if (this != &other) {
        release();
        data_ = std::exchange(other.data_, nullptr);
        size_ = std::exchange(other.size_, 0);
        capacity_ = std::exchange(other.capacity_, 0);
    }
    return *this;
}

SecretBuffer::~SecretBuffer() {
    release();
}

void SecretBuffer::resize(std::size_t size_bytes) {
    if (size_bytes > capacity_) {
        SecretBuffer larger(size_bytes);
        std::copy_n(data_, size_, larger.data_);
        *this = std::move(larger);
        return;
    }
    if (size_bytes < size_) {
        sodium_memzero(data_ + size_bytes, size_ - size_bytes);
        ASAN_POISON_MEMORY_REGION(data_ + size_bytes, size_ - size_bytes);
    }
    size_ = size_bytes;
    ASAN_UNPOISON_MEMORY_REGION(data_, size_);
}

void SecretBuffer::release() noexcept {
    if (data_ == nullptr) return;
    sodium_memzero(data_, size_);
    ASAN_POISON_MEMORY_REGION(data_, size_);
    if (!Spares::instance().keep(data_, capacity_)) {
        ASAN_UNPOISON_MEMORY_REGION(data_, capacity_);
        sodium_free(data_);
    }
    --live_buffers;
    data_ = nullptr;
    size_ = capacity_ = 0;
}

bool secret_memory_locked() noexcept {
    return all_locked;
}

}  // namespace fsig
