#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

/// SHAKE256 of several short messages at once, one in each lane of a vector. The state is only ever
/// in registers and on the stack, so the messages may be secret.
namespace fsig::detail {

inline constexpr std::size_t keccak_lanes = 16;

/// The same eight bytes of every message, each read as a little-endian number.
using KeccakWord = std::array<std::uint64_t, keccak_lanes>;

/// Writes the first 32 bytes of the hash of each of the first `count` messages. The messages have
/// at most 16 words, and may overlap `out`. Later lanes of `out` may be overwritten too.
using Shake256Lanes = void (*)(std::span<KeccakWord, 4> out, std::span<const KeccakWord> messages,
                               std::size_t count);

/// The fastest code that this CPU can run on vectors of at most `vector_lanes` words.
[[nodiscard]] Shake256Lanes shake256_lanes(std::size_t vector_lanes);

}  // namespace fsig::detail
