#pragma once

#include "cli/searchers/gpu_ring.hpp"

/// Trial division of one public number. The divisors are worked out by the compiler, so that each
/// is part of an instruction.
namespace gpu {

/// Past this, a divisor costs more than the base-2 tests that it saves.
inline constexpr Word largest_divisor = 433;

FSIG_SHARED constexpr Word prime_after(Word odd) {
    for (Word divisor = 1; divisor < odd;) {
        odd += 2;
        for (divisor = 3; odd % divisor != 0;) divisor += 2;
    }
    return odd;
}

/// A run of consecutive primes whose product is below 2^30.
struct PrimeGroup {
    Word product = 1;
    Word end;  ///< the prime after the last one

    FSIG_SHARED explicit constexpr PrimeGroup(Word first) : end(first) {
        for (; Limb{product} * end < Limb{1} << 30; end = prime_after(end)) product *= end;
    }
};

/// Whether a prime from `First` up to, but not including, `End` divides `x`.
template <Word First, Word End>
FSIG_SHARED bool divides_word(Word x) {
    if constexpr (First == End) {
        return false;
    } else {
        // Dividing by a prime mod 2^32 maps its multiples, and only those, to the lowest values.
        constexpr Word inverse = inverse_of(First);
        const bool by_others = divides_word<prime_after(First), End>(x);
        return (x * inverse <= ~Word{0} / First) | by_others;
    }
}

template <Word First = 3>
FSIG_SHARED bool has_small_factor(Wide n) {
    if constexpr (First > largest_divisor) {
        return false;
    } else {
        constexpr PrimeGroup group(First);
        constexpr Word weight_1 = (Wide{1} << 32) % group.product;
        constexpr Word weight_2 = (Wide{1} << 64) % group.product;
        constexpr Word weight_3 = (Wide{1} << 96) % group.product;
        constexpr Word inverse = 0 - inverse_of(group.product);
        Word sum[2] = {word_of(n, 0), 0};
        Chain().add_product(sum, word_of(n, 1), weight_1);
        Chain().add_product(sum, word_of(n, 2), weight_2);
        Chain().add_product(sum, word_of(n, 3), weight_3);
        // One Montgomery step takes the weighted sum to a word that the same primes divide.
        Chain().add_product(sum, sum[0] * inverse, group.product);
        const bool by_others = has_small_factor<group.end>(n);
        return divides_word<First, group.end>(sum[1]) | by_others;
    }
}

}  // namespace gpu
