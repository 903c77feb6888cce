#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "fsig/bytes.hpp"
#include "fsig/export.h"

/// *Secret memory*: protected storage for keys and other secrets.
namespace fsig {

/// A buffer for secret bytes. Its memory is locked so that it is not swapped out, is left out of
/// core dumps, and is wiped when it is released. Guard pages separate it from all other memory,
/// except that buffers of up to 2 KiB share their pages with each other. The first byte is aligned
/// to 64 bytes.
class FSIG_API SecretBuffer {
public:
    SecretBuffer() noexcept = default;
    /// Makes a buffer of `size_bytes` zeros.
    explicit SecretBuffer(std::size_t size_bytes);
    /// Makes a buffer that holds a copy of `bytes`. The original is not wiped.
    [[nodiscard]] static SecretBuffer copy_of(ByteView bytes);

    SecretBuffer(SecretBuffer&& other) noexcept;
    SecretBuffer& operator=(SecretBuffer&& other) noexcept;
    SecretBuffer(const SecretBuffer&) = delete;
    SecretBuffer& operator=(const SecretBuffer&) = delete;
    ~SecretBuffer();

    /// Changes the size. Growing appends zeros, and shrinking wipes the bytes that are dropped.
    /// Growing may move the contents, in which case their old location is wiped.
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

/// Returns whether all secret memory is locked. It returns false once the system has refused to
/// lock a `SecretBuffer`, usually because of `ulimit -l`. It also returns false in a child process
/// that inherited a `SecretBuffer` through `fork`. An unlocked buffer still works and is still
/// wiped, but it may be written to swap.
[[nodiscard]] FSIG_API bool secret_memory_locked() noexcept;

}  // namespace fsig
