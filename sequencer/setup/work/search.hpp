#pragma once

#include <algorithm>
#include <bit>

#include "sequencer/setup/work/checkpoint.hpp"
#include "src/arith/limbs.hpp"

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

/// A callback that receives some of a level's primes, in any order and on any thread.
using Absorb = std::function<void(unsigned level, const Numbers& primes)>;

/// A callback that receives a chunk's results: for each index, the number of the candidate that is
/// its prime. Chunks come in any order and on any thread.
using TakeChunk = std::function<void(IndexRange chunk, const Attempts& attempts)>;

/// Turns each chunk's results into its primes, for `absorb`.
[[nodiscard]] TakeChunk as_primes(const PrimeHash& hash, Absorb absorb);

/// Searches for the prime of every index. This is the public half of a setup, and nearly all of an
/// audit with a proof. Each chunk goes to `take_chunk` once. It comes from `checkpoint`, if that is
/// not null and has the chunk, and otherwise from `searcher` or this process's threads.
void search_all(const PrimeHash& hash, unsigned levels, const Checkpoint* checkpoint,
                const Searcher& searcher, std::string_view stage, const TakeChunk& take_chunk);

}  // namespace fsig::detail
