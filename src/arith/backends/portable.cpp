// One lane, in plain C++.

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "src/arith/backends/arithmetic.hpp"
#include "src/arith/backends/running_product.hpp"
#include "src/arith/backends/scalar_prime_tests.hpp"
#include "src/arith/backends/trial_division.hpp"

namespace fsig::detail {
namespace {

template <unsigned Bits>
struct OneLane {
    using Vec = Limb;
    using Sum = unsigned __int128;
    static constexpr std::size_t lanes = 1;
    static constexpr unsigned digit_bits = Bits;
    static constexpr std::size_t tile_digits = 2;
    static constexpr bool split = false;

    FSIG_INLINE static void mul_add(Sum& sum, Vec a, Vec b) {
        sum +=
            static_cast<Sum>(__int128{static_cast<std::int64_t>(a)} * static_cast<std::int64_t>(b));
    }
    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) { return a * b & digit_mask<OneLane>; }
};

Arithmetic arithmetic(std::size_t modulus_bits) {
    const Arithmetic longer_digits =
        arithmetic_on<OneLane<60>, WideKernel<OneLane<60>>>(modulus_bits, 1);
    return longer_digits.digits != 0
               ? longer_digits
               : arithmetic_on<OneLane<56>, WideKernel<OneLane<56>>>(modulus_bits, 1);
}

struct Portable {
    using Words [[gnu::vector_size(16)]] = std::uint32_t;
    FSIG_INLINE static Words dot_pairs(Words a, Words b) {
#ifdef __SSE2__
        // Without SSE4, the other way would have to multiply each half separately.
        return reinterpret_cast<Words>(
            _mm_madd_epi16(reinterpret_cast<__m128i>(a), reinterpret_cast<__m128i>(b)));
#else
        using Signed [[gnu::vector_size(16)]] = std::int32_t;
        const auto high = [](Words x) { return reinterpret_cast<Signed>(x) >> 16; };
        return reinterpret_cast<Words>(high(a << 16) * high(b << 16) + high(a) * high(b));
#endif
    }
    FSIG_INLINE static std::uint32_t any_at_most(Words a, Words b) {
        const auto hits = a <= b;
        return (hits[0] | hits[1] | hits[2] | hits[3]) != 0 ? 1 : 0;
    }
};

}  // namespace

constinit const Backend portable_backend{"portable",
                                         1,
                                         arithmetic,
                                         scalar_prime_tests<Portable>,
                                         scalar_prime_tests<Portable>,
                                         TrialDivision<Portable>::run_var,
                                         RunningProduct<Scalar<Portable>>::run_var};

}  // namespace fsig::detail
