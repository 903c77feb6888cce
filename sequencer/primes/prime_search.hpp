#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sequencer/primes/candidates.hpp"
#include "src/arith/integer.hpp"
#include "src/arith/small_factors.hpp"

namespace fsig::detail {

/// The most candidates that are tried for one index. The chance that an index needs more is below
/// 2^-2000.
inline constexpr std::uint32_t max_attempts = std::uint32_t{1} << 20;

/// Computes the hash to primes: an index's prime is its first candidate that passes the Baillie-PSW
/// test. All the data is public, and the work runs on the calling thread. Threads may share a
/// `PrimeSearch`.
class PrimeSearch {
public:
    PrimeSearch(unsigned bits, ByteView key);

    [[nodiscard]] unsigned bits() const { return bits_; }
    [[nodiscard]] ByteView key() const { return key_; }

    /// Which candidate is each index's prime.
    [[nodiscard]] std::vector<CandidateId> find_var(std::span<const std::uint64_t> indices,
                                                    Candidates& candidates) const;
    [[nodiscard]] std::vector<CandidateId> find_var(std::span<const std::uint64_t> indices) const;

    /// Gives the same answer as `find_var` by an independent method, up to `max_tested_bits`: it
    /// tests one candidate at a time, with GMP.
    [[nodiscard]] CandidateId find_with_gmp_var(std::uint64_t index) const;

    /// The candidates' values.
    [[nodiscard]] Numbers values(std::span<const CandidateId> ids) const;

    /// e_i for each index i.
    [[nodiscard]] Numbers primes_var(std::span<const std::uint64_t> indices) const;
    [[nodiscard]] PublicInteger prime_var(std::uint64_t index) const;

private:
    [[nodiscard]] Numbers values(std::span<const CandidateId> ids, Candidates& candidates) const;

    unsigned bits_;
    Bytes key_;
    const SmallFactors* sieve_;  // null for primes too long for our own tests, which GMP then finds
};

}  // namespace fsig::detail
