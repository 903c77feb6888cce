#pragma once

#include "src/arith/backends/arithmetic.hpp"
#include "src/arith/backends/folding_kernel.hpp"
#include "src/arith/backends/running_product.hpp"
#include "src/arith/backends/scalar_prime_tests.hpp"
#include "src/arith/backends/trial_division.hpp"

namespace fsig::detail {

using EightLimbs [[gnu::vector_size(64)]] = Limb;
using SixteenWords [[gnu::vector_size(64)]] = std::uint32_t;

/// Eight lanes of 52 by 52-bit products. `Instructions` supplies `mul_add`, `mul_add_high`,
/// `dot_pairs` and `any_at_most`: either the CPU's own instructions, or the emulations that tests
/// use.
template <class Instructions, unsigned Bits>
struct Ifma : Instructions {
    using Vec = EightLimbs;
    using Sum = Vec;
    using Words = SixteenWords;
    static constexpr std::size_t lanes = 8;
    static constexpr std::size_t interleaved = 3;
    static constexpr unsigned digit_bits = Bits;
    static constexpr std::size_t tile_digits = 4;
    static constexpr bool split = true;

    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) {
        Vec product{};
        Instructions::mul_add(product, a, b);
        return Bits == split_bits ? product : product & digit_mask<Ifma>;
    }

    FSIG_INLINE static Vec signed_shift(Vec value, unsigned count) {
        using Signed [[gnu::vector_size(64)]] = std::int64_t;
        return reinterpret_cast<Vec>(reinterpret_cast<Signed>(value) >> count);
    }
};

template <class Instructions>
constexpr Backend ifma_backend_on(const char* name) noexcept {
    using Isa = Ifma<Instructions, split_bits>;
    // Long numbers leave two bits of each digit spare, for the sums in Karatsuba's identity.
    using Long = Ifma<Instructions, split_bits - 2>;
    return {name,
            Isa::lanes,
            [](std::size_t modulus_bits) {
                return arithmetic_on<Long, FoldingKernel<Long>>(modulus_bits, 5);
            },
            shortest_prime_tests<ShortModulus<Isa, 2>, ShortModulus<Isa, 3, 128>,
                                 ShortModulus<Isa, 3>, ShortModulus<Isa, 7>, ShortModulus<Isa, 10>>,
            scalar_prime_tests<Isa>,
            TrialDivision<Isa>::run_var,
            RunningProduct<Isa>::run_var};
}

}  // namespace fsig::detail
