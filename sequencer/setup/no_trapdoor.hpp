#pragma once

#include "sequencer/parameters/domain.hpp"
#include "sequencer/setup/work/checkpoint.hpp"
#include "src/arith/integer.hpp"

namespace fsig::detail {

/// A K that comes from a hash of N, so that nobody can search for one under which two periods share
/// a prime.
[[nodiscard]] PrimeHash hashed_prime_key(const PublicInteger& n, unsigned levels,
                                         unsigned prime_bits);

/// A square that comes from a hash of the domain, so that nobody chose it.
[[nodiscard]] Numbers hashed_generator(const DomainData& domain);

/// What `Fold::blocks` gives, from public values alone. `checkpoint` may be null.
[[nodiscard]] Numbers blocks_without_trapdoor(const DomainData& domain, LimbView g,
                                              const Checkpoint* checkpoint,
                                              const Progress& progress);

}  // namespace fsig::detail
