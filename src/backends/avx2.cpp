// Four lanes of 32 by 32-bit products. Built with -mavx2 -mbmi2.

#include <immintrin.h>

#include "src/backends/prime_kernel.hpp"
#include "src/backends/vector_arithmetic.hpp"

namespace fsig::detail {
namespace {

template <unsigned Bits>
struct Avx2 {
    using Vec [[gnu::vector_size(32)]] = Limb;
    using Sum = Vec;
    static constexpr std::size_t lanes = 4;
    static constexpr std::size_t interleaved = 3;
    static constexpr unsigned digit_bits = Bits;
    static constexpr bool split = false;

    FSIG_INLINE static Vec mul(Vec a, Vec b) {
        return reinterpret_cast<Vec>(
            _mm256_mul_epu32(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
    }
    FSIG_INLINE static void mul_add(Sum& sum, Vec a, Vec b) {
        Vec result = sum + mul(a, b);
        // Keeps the compiler from regrouping the additions, which runs it out of registers.
        asm("" : "+x"(result));
        sum = result;
    }
    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) { return mul(a, b) & digit_mask<Avx2>; }
};

Arithmetic arithmetic(std::size_t modulus_bits) {
    constexpr double wide_cost = 3.0;
    const Arithmetic longer_digits = vector_arithmetic<Avx2<28>>(modulus_bits, wide_cost);
    return longer_digits.digits != 0 ? longer_digits
                                     : vector_arithmetic<Avx2<27>>(modulus_bits, wide_cost);
}

}  // namespace

constinit const Backend avx2_backend{
    "avx2", arithmetic,
    shortest_prime_tests<PrimeKernel<Avx2<29>, 3>,
                         PrimeKernel<Avx2<27>, 5>, PrimeKernel<Avx2<29>, 12>,
                         PrimeKernel<Avx2<28>, 19>>};

}  // namespace fsig::detail
