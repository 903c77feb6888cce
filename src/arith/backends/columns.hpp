#pragma once

#include "src/arith/backends/backend.hpp"

/// Long multiplication by *columns*, from which every kernel is built. A column is the sum
/// of all the digit products of one weight, and carries are put off until it is complete.
///
/// The templates in this folder take an instruction set `Isa`, defined in an unnamed namespace so
/// that each back end gets private copies. It supplies:
///
///   lanes, digit_bits
///   Vec                 `lanes` limbs, with the usual operators
///   Sum                 what products are added to: Vec, or something wider
///   tile_digits         the side of the wide kernel's tiles
///   split               whether a product comes whole, or in two parts cut at `split_bits`
///   mul_add(s, a, b)    s += a * b, or its low part if split. For the wide kernel, a whole
///                       product must also take differences of digits, which may be negative
///   mul_digit(a, b)     a * b mod 2^digit_bits
///   mul_add_high(...)   s += the high part of a * b; only if split
///   signed_shift(a, n)  a >> n, for an a that may be negative; only if split
namespace fsig::detail {

/// Asks for a loop with a constant count to be unrolled, so that its arrays live in registers.
#define FSIG_UNROLL _Pragma("GCC unroll 20")
#define FSIG_INLINE [[gnu::always_inline]] inline
#define FSIG_INLINE_LAMBDA __attribute__((always_inline))

inline constexpr unsigned split_bits = 52;

template <class Isa>
inline constexpr Limb digit_mask = (Limb{1} << Isa::digit_bits) - 1;

template <class Isa>
FSIG_INLINE typename Isa::Vec load(const Limb* from) {
    typename Isa::Vec value;
    __builtin_memcpy(&value, from, sizeof value);
    return value;
}

template <class Isa>
FSIG_INLINE void store(Limb* to, typename Isa::Vec value) {
    __builtin_memcpy(to, &value, sizeof value);
}

template <class Isa>
FSIG_INLINE typename Isa::Vec splat(Limb value) {
    return typename Isa::Vec{} + value;
}

/// Hides from the compiler that a mask is all ones or all zeros, so that it cannot branch on it.
template <class Isa>
FSIG_INLINE typename Isa::Vec hidden(typename Isa::Vec mask) {
#if defined(__AVX512F__)
    constexpr std::size_t register_bytes = 64;
#elif defined(__AVX2__)
    constexpr std::size_t register_bytes = 32;
#else
    constexpr std::size_t register_bytes = 0;
#endif
    if constexpr (sizeof mask <= register_bytes) asm("" : "+x"(mask));
    if constexpr (sizeof mask > register_bytes) asm("" : "+m"(mask));
    return mask;
}

/// The sum of the digit products of one weight, worth low + high * 2^split_bits in each lane. If
/// products are split, `low` may be negative.
template <class Isa>
struct Column {
    using Vec = typename Isa::Vec;

    typename Isa::Sum low{};
    typename Isa::Sum high{};

    FSIG_INLINE void add_product(Vec a, Vec b) {
        Isa::mul_add(low, a, b);
        if constexpr (Isa::split) Isa::mul_add_high(high, a, b);
    }

    FSIG_INLINE void add(const Column& other) {
        low += other.low;
        if constexpr (Isa::split) high += other.high;
    }

    [[nodiscard]] FSIG_INLINE Vec digit() const { return static_cast<Vec>(low) & digit_mask<Isa>; }

    /// `high`, in the units of the next column.
    [[nodiscard]] FSIG_INLINE typename Isa::Sum upper() const {
        if constexpr (Isa::split) return high << (split_bits - Isa::digit_bits);
        return typename Isa::Sum{};
    }

    /// The carry into the next column.
    [[nodiscard]] FSIG_INLINE typename Isa::Sum carry() const {
        if constexpr (Isa::split) return Isa::signed_shift(low, Isa::digit_bits) + upper();
        return low >> Isa::digit_bits;
    }
};

/// columns += a * b, for `Size` digits of each.
template <class Isa, std::size_t Size>
FSIG_INLINE void add_product(Column<Isa>* columns, const typename Isa::Vec* a,
                             const typename Isa::Vec* b) {
    FSIG_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
        FSIG_UNROLL
        for (std::size_t j = 0; j < Size; ++j) columns[i + j].add_product(a[i], b[j]);
    }
}

/// Montgomery's step for `Size` digits: finds the q for which adding q * n clears the first `Size`
/// of 2 * `Size` columns, and adds it. Only n's low `Size` digits are used.
template <class Isa, std::size_t Size>
FSIG_INLINE void clear_low_columns(Column<Isa>* columns, typename Isa::Vec* q,
                                   const typename Isa::Vec* n, typename Isa::Vec inverse) {
    FSIG_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
        const auto digit = Isa::mul_digit(static_cast<typename Isa::Vec>(columns[i].low), inverse);
        q[i] = digit;
        FSIG_UNROLL
        for (std::size_t j = 0; j < Size; ++j) columns[i + j].add_product(digit, n[j]);
        columns[i + 1].low += columns[i].carry();
    }
}

/// A long product is summed in steps of `Size` columns, each of which also reaches into the next
/// `Size`. This holds what one step leaves for the next.
template <class Isa, std::size_t Size>
struct Overhang {
    typename Isa::Sum sums[Size] = {};

    FSIG_INLINE void add_to(Column<Isa>* columns) const {
        FSIG_UNROLL
        for (std::size_t i = 0; i < Size; ++i) columns[i].low += sums[i];
    }

    FSIG_INLINE void take_from(const Column<Isa>* columns) {
        FSIG_UNROLL
        for (std::size_t i = 0; i < Size; ++i) {
            sums[i] = columns[Size + i].low;
            if (Isa::split && i > 0) sums[i] += columns[Size + i - 1].upper();
        }
    }
};

/// Writes the digits of `Size` finished columns, and passes their carries on.
template <class Isa, std::size_t Size>
FSIG_INLINE void write_digits(typename Isa::Vec* out, Column<Isa>* columns) {
    FSIG_UNROLL
    for (std::size_t i = 0; i < Size; ++i) {
        out[i] = columns[i].digit();
        columns[i + 1].low += columns[i].carry();
    }
}

/// `Kernel::select`, with a choice for each limb of a vector.
template <class Isa>
void select_row(Limb* out, const Limb* table, std::size_t rows, std::size_t row_limbs,
                typename Isa::Vec choice) {
    using Vec = typename Isa::Vec;
    // A few vectors at a time stay in registers while all the rows go by.
    const auto select_part = [&]<std::size_t Size>(std::size_t at) FSIG_INLINE_LAMBDA {
        Vec found[Size] = {};
        for (std::size_t row = 0; row < rows; ++row) {
            const Vec mask = hidden<Isa>(Vec{} - (((choice ^ row) - 1) >> 63));
            FSIG_UNROLL
            for (std::size_t i = 0; i < Size; ++i)
                found[i] |= load<Isa>(table + row * row_limbs + at + i * Isa::lanes) & mask;
        }
        FSIG_UNROLL
        for (std::size_t i = 0; i < Size; ++i) store<Isa>(out + at + i * Isa::lanes, found[i]);
    };
    std::size_t at = 0;
    for (; at + 8 * Isa::lanes <= row_limbs; at += 8 * Isa::lanes)
        select_part.template operator()<8>(at);
    for (; at < row_limbs; at += Isa::lanes) select_part.template operator()<1>(at);
}

}  // namespace fsig::detail
