#pragma once

#include <algorithm>
#include <bit>

#include "fsig/setup.hpp"

/// The search for primes is shared out and stored in *chunks*, which are ranges of indices. Level
/// i's block is the indices t for which t + 1 has i + 1 bits, and each block splits into equal
/// chunks.
namespace fsig::detail {

[[nodiscard]] constexpr unsigned level_of(std::uint64_t index) {
    return static_cast<unsigned>(std::bit_width(index + 1)) - 1;
}

/// The chunk that holds `index`. Within fixed bounds, a chunk is a 64th of its block, so that even
/// a short setup can be shared out evenly.
[[nodiscard]] constexpr IndexRange chunk_at(std::uint64_t index) {
    const std::uint64_t block = std::uint64_t{1} << level_of(index);
    const std::uint64_t size =
        std::min(block, std::clamp<std::uint64_t>(block / 64, 4096, SearchJob::max_range));
    return {(index + 1) / size * size - 1, size};
}

}  // namespace fsig::detail
