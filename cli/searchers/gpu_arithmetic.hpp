#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define FSIG_SHARED __host__ __device__ __forceinline__
#define FSIG_UNROLL_ON_DEVICE _Pragma("unroll")
#else
#define FSIG_SHARED inline
#define FSIG_UNROLL_ON_DEVICE
#endif

/// The Baillie-PSW primality test on one public number of up to 128 bits, for a GPU's threads and,
/// in tests, the CPU. Each exponentiation runs the same steps for every number of one size, so the
/// threads of a warp do not diverge.
namespace gpu {

using Word = std::uint32_t;
using Limb = std::uint64_t;
using Wide = unsigned __int128;

FSIG_SHARED Limb low(Wide x) {
    return static_cast<Limb>(x);
}

FSIG_SHARED Limb high(Wide x) {
    return static_cast<Limb>(x >> 64);
}

/// Montgomery arithmetic, with R = 2^128, modulo an odd n of `bits` bits. Values are below n.
class Ring {
public:
    Wide n;
    Wide one;

    FSIG_SHARED Ring(Wide modulus, unsigned bits)
        : n(modulus), one(Wide{1} << (bits - 1)), inverse_(low(n)) {
        for (unsigned i = bits - 1; i < 128; ++i) one = add(one, one);
        // Newton's step doubles the correct low bits of 1/n, and n has three to start with.
        for (unsigned good = 3; good < 64; good *= 2) inverse_ *= 2 - inverse_ * low(n);
    }

    /// Returns a - b mod n. As an exception to the rule above, b may equal n.
    [[nodiscard]] FSIG_SHARED Wide subtract(Wide a, Wide b) const {
        return a - b + (a < b ? n : 0);
    }
    [[nodiscard]] FSIG_SHARED Wide add(Wide a, Wide b) const { return subtract(a, n - b); }

    /// Returns a b / R mod n. It finds q such that q n equals a b in the low two limbs, and the
    /// result is the difference of the two products' high two limbs.
    [[nodiscard]] FSIG_SHARED Wide multiply(Wide a, Wide b) const {
        const Wide bottom = Wide{low(a)} * low(b);
        const Wide left = Wide{low(a)} * high(b) + high(bottom);
        const Wide right = Wide{high(a)} * low(b) + low(left);
        const Wide top = Wide{high(a)} * high(b) + high(left) + high(right);

        const Limb q0 = low(bottom) * inverse_;
        const Wide first = Wide{q0} * high(n) + high(Wide{q0} * low(n));
        const Limb q1 = (low(right) - low(first)) * inverse_;
        const Wide second = Wide{q1} * low(n) + low(first);
        return subtract(top, Wide{q1} * high(n) + high(first) + high(second));
    }

private:
    Limb inverse_;
};

/// Miller and Rabin's test to base 2.
FSIG_SHARED bool passes_base_2(Wide n, unsigned bits) {
    const Ring ring(n, bits);
    const Wide minus_one = n - ring.one;
    Wide x = ring.one;
    bool passed = false;
    // x is 2^k, where k is the leading bits of (n - 1) / 2 that have been shifted out of `rest`.
    Wide rest = n >> 1 << (129 - bits);
    for (unsigned i = 1; i < bits; ++i) {
        const bool bit = rest >> 127 != 0;
        rest <<= 1;
        x = ring.multiply(x, x);
        x = ring.add(x, bit ? x : 0);
        // Write n - 1 = d 2^s with d odd. Once `rest` is 0, x is 2^d, and then its successive
        // squares.
        passed |= rest == 0 && (x == minus_one || (bit && x == ring.one));
    }
    return passed;
}

/// The Jacobi symbol of a small positive `a` over an odd n.
FSIG_SHARED int jacobi(Word a, Wide n) {
    int sign = 1;
    Word m = static_cast<Word>(n);  // in the first pass, only n's low bits are needed
    for (bool first = true; a != 0; first = false) {
        for (; a % 2 == 0; a /= 2) sign = m % 8 == 3 || m % 8 == 5 ? -sign : sign;
        if (a % 4 == 3 && m % 4 == 3) sign = -sign;
        Limb rest = m % a;
        if (first) rest = (high(n) % a * ((0 - Limb{a}) % a) + low(n) % a) % a;
        m = a;
        a = static_cast<Word>(rest);
    }
    return m == 1 ? sign : 0;
}

/// The extra strong Lucas test, with Q = 1 and the least P from 3 up whose P^2 - 4 has the Jacobi
/// symbol -1. For an n of at least 32 bits.
FSIG_SHARED bool passes_lucas(Wide n, unsigned bits) {
    const Ring ring(n, bits);
    const Wide two = ring.add(ring.one, ring.one);
    Wide p = ring.add(two, ring.one);
    for (Word small = 3;; ++small, p = ring.add(p, ring.one)) {
        const int symbol = jacobi(small * small - 4, n);
        if (symbol == -1) break;
        // If n is a square, no symbol is -1, so the search needs a limit. A prime reaches that
        // limit with a chance below 2^-300.
        if (symbol == 0 || small == 2048) return false;
    }

    // v and next are V_k and V_(k+1), for k the bits of (n + 1) / 2 that have left `rest`.
    Wide v = two;
    Wide next = p;
    bool passed = false;
    Wide rest = ((n >> 1) + 1) << (128 - bits);
    for (unsigned i = 0; i < bits; ++i) {
        const bool bit = rest >> 127 != 0;
        rest <<= 1;
        const Wide odd = ring.subtract(ring.multiply(v, next), p);
        const Wide half = bit ? next : v;
        const Wide even = ring.subtract(ring.multiply(half, half), two);
        v = bit ? odd : even;
        next = bit ? even : odd;
        if (rest != 0) continue;
        // With V_d = +-2, U_d is 0 if and only if V_(d+1) = +-P.
        passed |= bit && ((v == two && next == p) || (v == n - two && next == n - p));
        passed |= v == 0 && i + 1 < bits;
    }
    return passed;
}

}  // namespace gpu
