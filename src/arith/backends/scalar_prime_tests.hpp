#pragma once

#include "src/arith/backends/prime_kernel.hpp"
#include "src/arith/backends/short_modulus.hpp"
#include "src/arith/backends/two_limb_modulus.hpp"

namespace fsig::detail {

/// An `Isa` (see columns.hpp) with one lane, in scalar registers. `Tag` gives each back end its own
/// instantiation, so that the linker cannot share code between them.
template <class Tag>
struct Scalar {
    using Vec = Limb;
    using Sum = unsigned __int128;
    static constexpr std::size_t lanes = 1;
    static constexpr std::size_t interleaved = 2;
    static constexpr unsigned digit_bits = 60;
    static constexpr bool split = false;

    FSIG_INLINE static void mul_add(Sum& sum, Vec a, Vec b) { sum += Sum{a} * b; }
    FSIG_INLINE static Vec mul_digit(Vec a, Vec b) { return a * b & digit_mask<Scalar>; }
};

template <class Tag>
PrimeTests scalar_prime_tests(unsigned bits) {
    return shortest_prime_tests<TwoLimbModulus<Tag>, ShortModulus<Scalar<Tag>, 6>,
                                ShortModulus<Scalar<Tag>, 9>>(bits);
}

}  // namespace fsig::detail
