// Four lanes of 32 by 32-bit products. Built with -mavx2 -mbmi2.

#include <immintrin.h>

#include "src/arith/backends/arithmetic.hpp"
#include "src/arith/backends/narrow_kernel.hpp"
#include "src/arith/backends/running_product.hpp"
#include "src/arith/backends/scalar_prime_tests.hpp"
#include "src/arith/backends/side_by_side.hpp"
#include "src/arith/backends/trial_division.hpp"

namespace fsig::detail {
namespace {

template <unsigned Bits>
struct Avx2 {
    using Vec [[gnu::vector_size(32)]] = Limb;
    using Sum = Vec;
    static constexpr std::size_t lanes = 4;
    static constexpr std::size_t interleaved = 3;
    static constexpr unsigned digit_bits = Bits;
    /// A tile's columns just fit in the registers, and the usual sizes of modulus come to nearly a
    /// whole number of tiles.
    static constexpr std::size_t tile_digits = 5;
    static constexpr bool split = false;

    FSIG_INLINE static Vec mul(Vec a, Vec b) {
        return reinterpret_cast<Vec>(
            _mm256_mul_epi32(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
    }
    FSIG_INLINE static void mul_add(Sum& sum, Vec a, Vec b) {
        Vec result = sum + mul(a, b);
        // Keeps the compiler from regrouping the additions, which runs it out of registers.
        asm("" : "+x"(result));
        sum = result;
    }
    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) { return mul(a, b) & digit_mask<Avx2>; }

    using Words [[gnu::vector_size(32)]] = std::uint32_t;
    FSIG_INLINE static Words dot_pairs(Words a, Words b) {
        return reinterpret_cast<Words>(
            _mm256_madd_epi16(reinterpret_cast<__m256i>(a), reinterpret_cast<__m256i>(b)));
    }
    FSIG_INLINE static std::uint32_t any_at_most(Words a, Words b) {
        return _mm256_movemask_epi8(reinterpret_cast<__m256i>(a <= b)) != 0 ? 1 : 0;
    }
};

Arithmetic arithmetic(std::size_t modulus_bits) {
    constexpr double wide_cost = 2.25;
    const Arithmetic longer_digits =
        arithmetic_on<Avx2<28>, NarrowKernel<Avx2<28>>>(modulus_bits, wide_cost);
    return longer_digits.digits != 0
               ? longer_digits
               : arithmetic_on<Avx2<27>, NarrowKernel<Avx2<27>>>(modulus_bits, wide_cost);
}

}  // namespace

constinit const Backend avx2_backend{
    "avx2",
    4,
    arithmetic,
    shortest_prime_tests<ShortModulus<SideBySide<Avx2<27>, 2>, 5>, ShortModulus<Avx2<29>, 7>,
                         ShortModulus<Avx2<29>, 12>, ShortModulus<Avx2<28>, 19>>,
    scalar_prime_tests<Avx2<28>>,
    TrialDivision<Avx2<28>>::run_var,
    RunningProduct<Avx2<29>>::run_var};

}  // namespace fsig::detail
