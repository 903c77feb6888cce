#pragma once

#include <cstddef>
#include <cstdint>

/// Where a `SecretBuffer` gets its bytes: pages that are locked, left out of core dumps and kept
/// between guard pages. Any thread may call these.
namespace fsig::detail {

/// The size of the block that holds `size_bytes`. `size_bytes` must be at least 1.
[[nodiscard]] std::size_t secret_capacity_for(std::size_t size_bytes);

/// A block of zeros, aligned to 64, for a capacity from `secret_capacity_for`.
[[nodiscard]] std::uint8_t* take_secret_block(std::size_t capacity);

/// Frees a block. The caller must first have wiped it to zeros.
void give_back_secret_block(std::uint8_t* block, std::size_t capacity) noexcept;

}  // namespace fsig::detail
