// Eight lanes of 52 by 52-bit products. Built with -mavx512f -mavx512ifma -mbmi2.

#include <immintrin.h>

#include "src/backends/scalar_prime_tests.hpp"
#include "src/backends/trial_division.hpp"
#include "src/backends/vector_arithmetic.hpp"

namespace fsig::detail {
namespace {

struct Ifma {
    using Vec [[gnu::vector_size(64)]] = Limb;
    using Sum = Vec;
    static constexpr std::size_t lanes = 8;
    static constexpr std::size_t interleaved = 3;
    static constexpr unsigned digit_bits = 52;
    static constexpr bool split = true;

    FSIG_INLINE static __m512i raw(Vec value) { return reinterpret_cast<__m512i>(value); }

    FSIG_INLINE static void mul_add(Sum& sum, Vec a, Vec b) {
        sum = reinterpret_cast<Vec>(_mm512_madd52lo_epu64(raw(sum), raw(a), raw(b)));
    }
    FSIG_INLINE static void mul_add_high(Sum& sum, Vec a, Vec b) {
        sum = reinterpret_cast<Vec>(_mm512_madd52hi_epu64(raw(sum), raw(a), raw(b)));
    }
    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) {
        Vec product{};
        mul_add(product, a, b);
        return product;
    }

    using Words [[gnu::vector_size(64)]] = std::uint32_t;
    FSIG_INLINE static std::uint32_t any_at_most(Words a, Words b) {
        const auto lanes_at_most =
            _mm512_cmple_epu32_mask(reinterpret_cast<__m512i>(a), reinterpret_cast<__m512i>(b));
        return lanes_at_most != 0 ? 1 : 0;
    }
};

Arithmetic arithmetic(std::size_t modulus_bits) {
    return vector_arithmetic<Ifma>(modulus_bits, 2.8);
}

}  // namespace

constinit const Backend ifma_backend{
    "avx512-ifma", arithmetic,
    shortest_prime_tests<ShortModulus<Ifma, 2>, ShortModulus<Ifma, 3>, ShortModulus<Ifma, 7>,
                         ShortModulus<Ifma, 10>>,
    scalar_prime_tests<Ifma>, TrialDivision<Ifma>::run_var};

}  // namespace fsig::detail
