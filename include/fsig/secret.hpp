#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "fsig/bytes.hpp"
#include "fsig/export.h"

namespace fsig {

/// Bytes that are locked in memory, left out of core dumps and wiped when they are given up. Guard
/// pages keep them from all other memory; buffers of up to 2 KiB share their pages with each other.
/// The first byte is aligned to 64.
class FSIG_API SecretBuffer {
public:
    SecretBuffer() noexcept = default;
    /// Filled with zeros.
    explicit SecretBuffer(std::size_t size_bytes);
    [[nodiscard]] static SecretBuffer copy_of(ByteView bytes);

    SecretBuffer(SecretBuffer&& other) noexcept;
    SecretBuffer& operator=(SecretBuffer&& other) noexcept;
    SecretBuffer(const SecretBuffer&) = delete;
    SecretBuffer& operator=(const SecretBuffer&) = delete;
    ~SecretBuffer();

    /// Adds zeros, or wipes the tail. Growing may move the bytes; their old place is wiped.
    void resize(std::size_t size_bytes);

    [[nodiscard]] std::uint8_t* data() noexcept { return data_; }
    [[nodiscard]] const std::uint8_t* data() const noexcept { return data_; }
    [[nodiscard]] std::size_t size() const noexcept { return size_; }
    [[nodiscard]] bool empty() const noexcept { return size_ == 0; }
    [[nodiscard]] ByteView view() const noexcept { return {data_, size_}; }
    [[nodiscard]] std::span<std::uint8_t> span() noexcept { return {data_, size_}; }

private:
    void release() noexcept;

    std::uint8_t* data_ = nullptr;
    std::size_t size_ = 0;
    std::size_t capacity_ = 0;
};

/// False once the system has refused to lock a `SecretBuffer`, usually because of `ulimit -l`,
/// and in a child that inherited one by `fork`. Such a buffer works and is wiped, but it may be
/// written to swap.
[[nodiscard]] FSIG_API bool secret_memory_locked() noexcept;

}  // namespace fsig
