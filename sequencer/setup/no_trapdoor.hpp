#pragma once

#include "sequencer/parameters/domain.hpp"
#include "sequencer/setup/work/checkpoint.hpp"
#include "src/arith/integer.hpp"

namespace fsig::detail {

/// Derives the key K of the hash to primes from a hash of N, so that nobody can search for a K
/// under which two periods share a prime.
[[nodiscard]] PrimeHash hashed_prime_key(const PublicInteger& n, unsigned levels,
                                         unsigned prime_bits);

/// Derives the generator g, a square mod N, from a hash of the domain, so that nobody can choose
/// it.
[[nodiscard]] Numbers hashed_generator(const DomainData& domain);

/// Computes the same values as `Fold::blocks`, but without the factors of N. `checkpoint` is the
/// setup checkpoint, or null.
[[nodiscard]] Numbers blocks_without_trapdoor(const DomainData& domain, LimbView g,
                                              const Checkpoint* checkpoint);

}  // namespace fsig::detail
