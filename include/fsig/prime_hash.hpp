#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fsig/bytes.hpp"
#include "fsig/export.h"

/// The hash that assigns a prime to each period of the Hohenberger-Waters schemes.
namespace fsig {

namespace detail {
struct Access;
class PrimeSearch;
}  // namespace detail

/// The keyed hash H_K from indices to primes, from section 6 of Hohenberger and Waters' paper.
///
/// Timing: not constant. Everything in this class is public, including the key K.
/// Threads: may share one.
class FSIG_API PrimeHash {
public:
    static constexpr unsigned min_bits = 32;
    static constexpr unsigned max_bits = 1537;

    /// Makes a hash whose primes have `prime_bits` bits. `key` is K: a 32-byte AES key, followed by
    /// a mask of `(prime_bits + 7) / 8` bytes.
    /// Errors: `invalid_argument` if `prime_bits` is out of range, or `key` has the wrong length.
    PrimeHash(unsigned prime_bits, ByteView key);
    /// Makes a hash with a new random key.
    [[nodiscard]] static PrimeHash random(unsigned prime_bits);
    /// Returns the length that K must have for primes of this size.
    [[nodiscard]] static constexpr std::size_t key_bytes(unsigned prime_bits) {
        return 32 + (prime_bits + 7) / 8;
    }

    [[nodiscard]] unsigned prime_bits() const noexcept;
    [[nodiscard]] ByteView key() const noexcept;

    /// Returns the prime for `index`, big-endian. It has exactly `prime_bits()` bits.
    [[nodiscard]] Bytes prime(std::uint64_t index) const;
    /// Returns the prime for each of `indices`. This is faster than calling `prime` for each.
    [[nodiscard]] std::vector<Bytes> primes(std::span<const std::uint64_t> indices) const;

private:
    friend struct detail::Access;

    std::shared_ptr<const detail::PrimeSearch> data_;
};

}  // namespace fsig
