#pragma once

#include "cli/searchers/gpu_ring.hpp"

/// The Baillie-PSW primality test on one public number of 32 to 128 bits. Each exponentiation runs
/// the same steps for nearly every number of one size, so the threads of a warp stay together.
namespace gpu {

/// `x` must not be 0.
FSIG_SHARED unsigned trailing_zeros(Wide x) {
    unsigned count = 0;
    FSIG_LOOP_ON_DEVICE
    for (; word_of(x, 0) == 0; x >>= 32) count += 32;
#ifdef __CUDA_ARCH__
    return count + __ffs(word_of(x, 0)) - 1;
#else
    return count + static_cast<unsigned>(__builtin_ctz(word_of(x, 0)));
#endif
}

/// Calls `step(i, bit i of the exponent)` for each i from `count - 1` down to 0.
template <class Step>
FSIG_SHARED void for_each_bit(Wide exponent, unsigned count, const Step& step) {
    FSIG_LOOP_ON_DEVICE
    while (count > 0) {
        const Word word = word_of(exponent, (count - 1) / 32);
        FSIG_LOOP_ON_DEVICE
        do {
            --count;
            step(count, word >> count % 32 & 1);
        } while (count % 32 != 0);
    }
}

/// Miller and Rabin's test to base 2. It works with powers of 1/2, which pass for exactly the same
/// numbers, because halving costs less than doubling.
FSIG_SHARED bool passes_base_2(Wide n, unsigned bits) {
    const Ring ring(n);
    const Wide one = ring.one(bits);
    const Wide exponent = n >> 1;
    // Write n - 1 = d 2^s with d odd. At bit s - 1 of the exponent, x is 2^-d, and from there on it
    // is only squared.
    const unsigned at_d = trailing_zeros(exponent);

    // The number 2^(128 - k) stands for 2^-k, so the exponent's top seven bits cost nothing, unless
    // they hold all of d. That number may exceed n, but its square is below n R.
    unsigned left = bits - 8;
    Wide x = Wide{1} << (128 - word_of(exponent >> left, 0));
    if (at_d >= left) {
        left = bits - 1;
        x = one;
    }
    bool passed = false;
    for_each_bit(exponent, left, [&](unsigned i, Word bit) {
        x = ring.halve(ring.square(x), bit);
        if (i <= at_d) [[unlikely]]
            passed |= x == n - one || (i == at_d && x == one);
    });
    return passed;
}

/// The Jacobi symbol of a small positive `a` over an odd n.
FSIG_SHARED int jacobi(Word a, Wide n) {
    int sign = 1;
    Word m = word_of(n, 0);  // in the first pass, only n's low bits are needed
    for (bool first = true; a != 0; first = false) {
        for (; a % 2 == 0; a /= 2) sign = m % 8 == 3 || m % 8 == 5 ? -sign : sign;
        if (a % 4 == 3 && m % 4 == 3) sign = -sign;
        Word rest = first ? 0 : m % a;
        // a is below 2^24, and a GPU divides words far faster than it does longer numbers.
        FSIG_UNROLL_ON_DEVICE
        for (unsigned byte = 16; first && byte-- > 0;)
            rest = (rest << 8 | (word_of(n >> 8 * byte, 0) & 0xff)) % a;
        m = a;
        a = rest;
    }
    return m == 1 ? sign : 0;
}

/// The extra strong Lucas test, with Q = 1 and the least P from 3 up whose P^2 - 4 has the Jacobi
/// symbol -1.
FSIG_SHARED bool passes_lucas(Wide n, unsigned bits) {
    const Ring ring(n);
    const Wide one = ring.one(bits);
    const Wide two = ring.add(one, one);
    Wide p = ring.add(two, one);
    // If n is a square, no symbol is -1, so the search needs a limit. A prime reaches that limit
    // with a chance below 2^-300.
    int symbol = jacobi(5, n);
    FSIG_LOOP_ON_DEVICE
    for (Word small = 4; symbol == 1 && small <= 2048; ++small) {
        symbol = jacobi(small * small - 4, n);
        p = ring.add(p, one);
    }

    // v and next are V_k and V_(k+1), for k the leading bits of the exponent. Write n + 1 = d 2^s
    // with d odd. At bit s - 1, k is d.
    const Wide exponent = (n >> 1) + 1;
    const unsigned at_d = trailing_zeros(exponent);
    Wide v = two;
    Wide next = p;
    bool passed = false;
    for_each_bit(exponent, bits, [&](unsigned i, Word bit) {
        const Wide odd = ring.subtract(ring.multiply(v, next), p);
        const Wide even = ring.subtract(ring.square(bit != 0 ? next : v), two);
        v = bit != 0 ? odd : even;
        next = bit != 0 ? even : odd;
        if (i > at_d) [[likely]]
            return;
        // With V_d = +-2, U_d is 0 if and only if V_(d+1) = +-P.
        passed |= i == at_d && ((v == two && next == p) || (v == n - two && next == n - p));
        passed |= v == 0 && i > 0;
    });
    // Returning any sooner would split the warp, and run the steps above once for each P.
    return passed & (symbol == -1);
}

}  // namespace gpu
