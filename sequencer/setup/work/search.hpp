#pragma once

#include "sequencer/setup/work/checkpoint.hpp"
#include "src/arith/limbs.hpp"

namespace fsig::detail {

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
