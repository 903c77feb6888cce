#pragma once

#include "sequencer/setup/work/checkpoint.hpp"
#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Takes some of a level's primes, in any order and on any thread.
using Absorb = std::function<void(unsigned level, const Numbers& primes)>;

/// Takes a chunk's results, in any order and on any thread.
using TakeChunk = std::function<void(IndexRange chunk, const Attempts& attempts)>;

/// Turns each chunk's results into its primes, for `absorb`.
[[nodiscard]] TakeChunk as_primes(const PrimeHash& hash, Absorb absorb);

/// The public half of a setup, and nearly all of an audit with a proof. It hands every chunk to
/// `take_chunk` once: from `checkpoint` if that is not null and has it, and otherwise from the
/// searcher or this process's threads.
void search_all(const PrimeHash& hash, unsigned levels, const Checkpoint* checkpoint,
                const Searcher& searcher, const Progress& progress, std::string_view stage,
                const TakeChunk& take_chunk);

}  // namespace fsig::detail
