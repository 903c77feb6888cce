#pragma once

#include "src/arith/backends/scalar_prime_tests.hpp"
#include "src/arith/backends/trial_division.hpp"
#include "src/arith/backends/vector_arithmetic.hpp"

namespace fsig::detail {

using EightLimbs [[gnu::vector_size(64)]] = Limb;
using SixteenWords [[gnu::vector_size(64)]] = std::uint32_t;

/// Eight lanes of 52 by 52-bit products. `Instructions` supplies `mul_add`, `mul_add_high` and
/// `any_at_most`: either the CPU's own instructions, or the emulations that tests use.
template <class Instructions>
struct Ifma : Instructions {
    using Vec = EightLimbs;
    using Sum = Vec;
    using Words = SixteenWords;
    static constexpr std::size_t lanes = 8;
    static constexpr std::size_t interleaved = 3;
    static constexpr unsigned digit_bits = 52;
    static constexpr bool split = true;

    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) {
        Vec product{};
        Instructions::mul_add(product, a, b);
        return product;
    }
};

template <class Instructions>
constexpr Backend ifma_backend_on(const char* name) noexcept {
    using Isa = Ifma<Instructions>;
    return {name,
            [](std::size_t modulus_bits) { return vector_arithmetic<Isa>(modulus_bits, 2.8); },
            shortest_prime_tests<ShortModulus<Isa, 2>, ShortModulus<Isa, 3>, ShortModulus<Isa, 7>,
                                 ShortModulus<Isa, 10>>,
            scalar_prime_tests<Isa>, TrialDivision<Isa>::run_var};
}

}  // namespace fsig::detail
