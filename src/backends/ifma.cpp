// Eight lanes of 52 by 52-bit products. Built with -mavx512f -mavx512ifma -mbmi2.

#include <immintrin.h>

#include "src/backends/prime_kernel.hpp"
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
};

Arithmetic arithmetic(std::size_t modulus_bits) {
    return vector_arithmetic<Ifma>(modulus_bits, 4.0);
}

}  // namespace

constinit const Backend ifma_backend{
    "avx512-ifma", arithmetic,
    shortest_prime_tests<PrimeKernel<Ifma, 2>, PrimeKernel<Ifma, 3>, PrimeKernel<Ifma, 7>,
                         PrimeKernel<Ifma, 10>>};

}  // namespace fsig::detail
