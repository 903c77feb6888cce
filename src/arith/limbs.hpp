#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "fsig/bytes.hpp"
#include "fsig/secret.hpp"
#include "src/arith/backends/backend.hpp"

/// Big numbers of a fixed, public width, stored as little-endian 64-bit *limbs*. Unless a function
/// says otherwise or ends in `_var`, its timing depends only on the widths.
namespace fsig::detail {

using LimbView = std::span<const Limb>;
using LimbSpan = std::span<Limb>;

enum class Secrecy { open, secret };

[[nodiscard]] constexpr std::size_t limbs_for(std::size_t bits) {
    return (bits + 63) / 64;
}
[[nodiscard]] constexpr std::size_t bytes_for(std::size_t bits) {
    return (bits + 7) / 8;
}

/// An array of `size()` numbers of `width()` limbs each. They start as zero, and are stored one
/// after another from a 64-byte boundary.
class Numbers {
public:
    Numbers() = default;
    Numbers(std::size_t count, std::size_t width, Secrecy secrecy);

    [[nodiscard]] std::size_t size() const { return count_; }
    [[nodiscard]] std::size_t width() const { return width_; }
    [[nodiscard]] Secrecy secrecy() const { return open_ ? Secrecy::open : Secrecy::secret; }

    [[nodiscard]] LimbSpan operator[](std::size_t i) { return {data_ + i * width_, width_}; }
    [[nodiscard]] LimbView operator[](std::size_t i) const { return {data_ + i * width_, width_}; }

    /// A view of each number, in order.
    [[nodiscard]] std::vector<LimbView> views() const;
    [[nodiscard]] std::vector<LimbSpan> spans();

    /// The memory itself, in the machine's byte order.
    [[nodiscard]] std::span<std::uint8_t> raw_bytes() {
        return {reinterpret_cast<std::uint8_t*>(data_), count_ * width_ * sizeof(Limb)};
    }

private:
    struct Free {
        void operator()(Limb* limbs) const;
    };

    std::size_t count_ = 0;
    std::size_t width_ = 0;
    Limb* data_ = nullptr;  // points into one of these two
    std::unique_ptr<Limb, Free> open_;
    SecretBuffer secret_;
};

/// `out` must be wide enough.
void from_big_endian(LimbSpan out, ByteView bytes);
/// The low `out.size()` bytes of `number`.
void to_big_endian(std::span<std::uint8_t> out, LimbView number);

/// `count` bits from `position` up, for a count below 64; bits past the end are zero.
[[nodiscard]] inline Limb bits_at(LimbView number, std::size_t position, unsigned count) {
    const std::size_t at = position / 64;
    const std::size_t shift = position % 64;
    const Limb low = at < number.size() ? number[at] >> shift : 0;
    const Limb high = at + 1 < number.size() ? number[at + 1] << 1 << (63 - shift) : 0;
    return (low | high) & ((Limb{1} << count) - 1);
}

/// Clears every bit from `bits` up.
void keep_low_bits(LimbSpan number, std::size_t bits);

inline void set_bit(LimbSpan number, std::size_t position) {
    number[position / 64] |= Limb{1} << position % 64;
}

/// 1/odd mod 2^64. Newton's step doubles the correct low bits, and `odd` has three to start with.
[[nodiscard]] constexpr Limb limb_inverse(Limb odd) {
    Limb inverse = odd;
    for (unsigned good = 3; good < 64; good *= 2) inverse *= 2 - inverse * odd;
    return inverse;
}

/// Comparisons of two numbers of the same width. Their timing reveals nothing but the answer.
[[nodiscard]] bool equal(LimbView a, LimbView b);
[[nodiscard]] bool less(LimbView a, LimbView b);

[[nodiscard]] std::size_t bit_length_var(LimbView number);

/// Adds 1. The result must fit.
void increment(LimbSpan number);

/// out = a + b and out = a - b, mod `modulus`, for residues of its width.
void add_mod(LimbSpan out, LimbView a, LimbView b, LimbView modulus);
void subtract_mod(LimbSpan out, LimbView a, LimbView b, LimbView modulus);

/// out = a * b, where `out` is as wide as both together and `a` is at least as wide as `b`.
void multiply(LimbSpan out, LimbView a, LimbView b);

/// Leaves number mod `modulus` in the low limbs of `number`, which is at least as wide. The
/// modulus's top limb must not be zero.
/// Timing: GMP looks up the modulus's top nine bits in a table of reciprocals, so those can leak.
void reduce(LimbSpan number, LimbView modulus);

/// out = 1 / number mod `modulus`, which is odd and has no factor in common with `number`. All
/// three have the same width, and `number` is overwritten.
void invert(LimbSpan out, LimbSpan number, LimbView modulus);

}  // namespace fsig::detail
