#pragma once

#include "sequencer/checkpoint.hpp"
#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Takes some of a level's primes, in any order and on any thread.
using Absorb = std::function<void(unsigned level, const Numbers& primes)>;

/// The public half of setup: hands every index's prime to `absorb` once, from `checkpoint` if that
/// is not null and has it, and otherwise from the searcher or this process's threads.
void search_all(const PrimeHash& hash, unsigned levels, const Checkpoint* checkpoint,
                const Searcher& searcher, const Progress& progress, std::string_view stage,
                const Absorb& absorb);

}  // namespace fsig::detail
