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

/// Reads the low `count` bits of an exponent, from the highest down. No count may be 0, and
/// `take` gives at most 32 bits.
class Bits {
public:
    unsigned left;  ///< how many are unread, which is also the position of the last one read

    FSIG_SHARED Bits(Wide exponent, unsigned count)
        : left(count), rest_(exponent << (128 - count)) {}

    FSIG_SHARED Word take(unsigned count) {
        const Word taken = word_of(rest_, 3) >> (32 - count);
        rest_ <<= count;
        left -= count;
        return taken;
    }

private:
    Wide rest_;
};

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
    Bits rest(exponent, left);

    // Five bits at a time share their halving, as long as nothing has to be compared. Only one
    // number in 1,024 has an `at_d` above 9, so nearly every warp leaves this loop together.
    constexpr unsigned window = 5;
    const unsigned stop = (at_d > 9 ? at_d : 9) + window;
    FSIG_LOOP_ON_DEVICE
    while (rest.left > stop) {
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < window; ++i) x = ring.square(x);
        x = ring.halved(x, rest.take(window));
    }
    bool passed = false;
    FSIG_LOOP_ON_DEVICE
    while (rest.left > 0) {
        x = ring.halved(ring.square(x), rest.take(1));
        passed |= rest.left <= at_d && (x == n - one || (rest.left == at_d && x == one));
    }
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
    FSIG_LOOP_ON_DEVICE
    for (Bits rest(exponent, bits); rest.left > 0;) {
        const Word bit = rest.take(1);
        const Wide odd = ring.subtract(ring.multiply(v, next), p);
        const Wide even = ring.subtract(ring.square(bit != 0 ? next : v), two);
        v = bit != 0 ? odd : even;
        next = bit != 0 ? even : odd;
        if (rest.left > at_d) [[likely]]
            continue;
        // With V_d = +-2, U_d is 0 if and only if V_(d+1) = +-P.
        passed |= rest.left == at_d && ((v == two && next == p) || (v == n - two && next == n - p));
        passed |= v == 0 && rest.left > 0;
    }
    // Returning any sooner would split the warp, and run the steps above once for each P.
    return passed & (symbol == -1);
}

}  // namespace gpu
