#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fsig/bytes.hpp"
#include "fsig/export.h"

namespace fsig {

namespace detail {
struct Access;
class PrimeSearch;
}  // namespace detail

/// Hohenberger and Waters' hash from indices to primes, H_K (their section 6).
///
/// Everything in it is public, and its timing is not constant. Threads may share one.
class FSIG_API PrimeHash {
public:
    static constexpr unsigned min_bits = 32;
    static constexpr unsigned max_bits = 512;

    /// `key` is K: 32 bytes of AES key, then `(prime_bits + 7) / 8` bytes of mask.
    /// Errors: `invalid_argument` for a size out of range or a key of the wrong length.
    PrimeHash(unsigned prime_bits, ByteView key);
    [[nodiscard]] static PrimeHash random(unsigned prime_bits);
    [[nodiscard]] static constexpr std::size_t key_bytes(unsigned prime_bits) {
        return 32 + (prime_bits + 7) / 8;
    }

    [[nodiscard]] unsigned prime_bits() const noexcept;
    [[nodiscard]] ByteView key() const noexcept;

    /// The prime for `index`, big-endian and of exactly `prime_bits()` bits.
    [[nodiscard]] Bytes prime(std::uint64_t index) const;
    /// The same for many indices, at less cost for each.
    [[nodiscard]] std::vector<Bytes> primes(std::span<const std::uint64_t> indices) const;

private:
    friend struct detail::Access;

    std::shared_ptr<const detail::PrimeSearch> data_;
};

}  // namespace fsig
