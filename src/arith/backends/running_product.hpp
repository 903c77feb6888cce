#pragma once

#include "src/arith/backends/columns.hpp"

namespace fsig::detail {

/// `Backend::running_product_var`. It checks the work of the other kernels, so it takes nothing
/// from them but the instructions.
template <class Isa>
class RunningProduct {
    using Vec = typename Isa::Vec;
    using Sum = typename Isa::Sum;
    static constexpr std::size_t lanes = Isa::lanes;
    static constexpr std::size_t digit_bits = Isa::digit_bits;
    static constexpr Limb mask = digit_mask<Isa>;
    /// Enough for twice the modulus.
    static constexpr std::size_t digits = 64 * running_limbs / digit_bits + 1;

    static_assert(!Isa::split || digit_bits == split_bits);

    /// Digit `i` of each lane's number. The numbers start `stride` limbs apart.
    FSIG_INLINE static Vec digit_of(const Limb* numbers, std::size_t limbs, std::size_t stride,
                                    std::size_t i) {
        const auto limb = [&](std::size_t at) FSIG_INLINE_LAMBDA {
            if (at >= limbs) return Vec{};
            Limb each[lanes];
            FSIG_UNROLL
            for (std::size_t lane = 0; lane < lanes; ++lane)
                each[lane] = numbers[lane * stride + at];
            return load<Isa>(each);
        };
        const std::size_t at = i * digit_bits / 64;
        const std::size_t shift = i * digit_bits % 64;
        return (limb(at) >> shift | limb(at + 1) << 1 << (63 - shift)) & mask;
    }

    FSIG_INLINE static void add_multiple(Sum* sum, const Vec* number, Vec digit) {
        FSIG_UNROLL
        for (std::size_t i = 0; i < digits; ++i) {
            Isa::mul_add(sum[i], number[i], digit);
            if constexpr (Isa::split) Isa::mul_add_high(sum[i + 1], number[i], digit);
        }
    }

    FSIG_INLINE static std::size_t run(Limb* parts, const Limb* factors, std::size_t limbs,
                                       std::size_t rows, const Limb* modulus, Limb inverse) {
        Vec n[digits];
        for (std::size_t i = 0; i < digits; ++i) n[i] = digit_of(modulus, running_limbs, 0, i);
        const Vec low_inverse = splat<Isa>(inverse & mask);
        // These hold more bits than a factor has, so a product stays below twice the modulus.
        const std::size_t factor_digits = 64 * limbs / digit_bits + 1;

        Vec product[digits] = {splat<Isa>(1)};
        for (std::size_t row = 0; row < rows; ++row, factors += lanes * limbs) {
            Sum sum[digits + 1] = {};
            _Pragma("GCC unroll 5") for (std::size_t j = 0; j < factor_digits; ++j) {
                add_multiple(sum, product, digit_of(factors, limbs, limbs, j));
                add_multiple(sum, n, Isa::mul_digit(static_cast<Vec>(sum[0]), low_inverse));
                sum[1] += sum[0] >> digit_bits;
                FSIG_UNROLL
                for (std::size_t i = 0; i < digits; ++i) sum[i] = sum[i + 1];
                sum[digits] = Sum{};
            }
            FSIG_UNROLL
            for (std::size_t i = 0; i < digits; ++i) {
                product[i] = static_cast<Vec>(sum[i]) & mask;
                sum[i + 1] += sum[i] >> digit_bits;
            }
        }

        for (std::size_t i = 0; i < digits; ++i) {
            Limb each[lanes];
            store<Isa>(each, product[i]);
            const std::size_t shift = i * digit_bits % 64;
            for (std::size_t lane = 0; lane < lanes; ++lane) {
                Limb* const at = parts + lane * (running_limbs + 1) + i * digit_bits / 64;
                at[0] |= each[lane] << shift;
                if (shift + digit_bits > 64) at[1] |= each[lane] >> (64 - shift);
            }
        }
        return rows * lanes * factor_digits * digit_bits;
    }

public:
    static std::size_t run_var(Limb* parts, const Limb* factors, std::size_t limbs,
                               std::size_t rows, const Limb* modulus, Limb inverse) {
        // The usual length gets a copy with its loops unrolled.
        return limbs == 2 ? run(parts, factors, 2, rows, modulus, inverse)
                          : run(parts, factors, limbs, rows, modulus, inverse);
    }
};

}  // namespace fsig::detail
