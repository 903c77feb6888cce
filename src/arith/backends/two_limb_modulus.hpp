#pragma once

#include "src/arith/backends/columns.hpp"

namespace fsig::detail {

/// `ShortModulus` for one number of up to 128 bits, the size of every profile's primes, in two full
/// limbs. Results are always below n. `Tag` gives each back end its own instantiation.
template <class Tag>
class TwoLimbModulus {
    using Wide = unsigned __int128;

public:
    static constexpr unsigned max_bits = 128;
    static constexpr std::size_t lanes = 1;
    static constexpr std::size_t interleaved = 3;

    using Vec = Limb;
    struct Number {
        Limb low;
        Limb high;
    };

    Number n;
    Number one;  ///< 2^128 mod n

    void assign(const Limb* numbers, std::size_t /*count*/, unsigned bits) {
        n = {numbers[0], bits > 64 ? numbers[1] : 0};
        // Newton's step doubles the correct low bits of 1/n, and n has three to start with.
        inverse_ = n.low;
        for (unsigned good = 3; good < 64; good *= 2) inverse_ *= 2 - inverse_ * n.low;
        one = parts((0 - whole(n)) % whole(n));
    }

    static Vec gather(const Limb* values, std::size_t /*stride*/, std::size_t /*count*/) {
        return values[0];
    }

    [[nodiscard]] Number half(Limb extra) const { return parts((whole(n) >> 1) + extra); }

    FSIG_INLINE static Vec bit(Number x, unsigned position) {
        return (position < 64 ? x.low : x.high) >> position % 64 & 1;
    }

    FSIG_INLINE static Number choose(Vec flag, Number if_set, Number if_clear) {
        return {if_clear.low ^ ((if_set.low ^ if_clear.low) & (0 - flag)),
                if_clear.high ^ ((if_set.high ^ if_clear.high) & (0 - flag))};
    }

    FSIG_INLINE static Vec equal(Number a, Number b) { return whole(a) == whole(b) ? 1 : 0; }

    /// a + b can overflow, so compute a - (n - b) instead.
    [[nodiscard]] FSIG_INLINE Number add(Number a, Number b) const {
        return subtract(a, parts(whole(n) - whole(b)));
    }
    [[nodiscard]] Number negate(Number a) const { return subtract({}, a); }
    [[nodiscard]] static Number reduce(Number x) { return x; }

    [[nodiscard]] FSIG_INLINE Number square_and_double(Number a, Vec flag) const {
        const auto [top, taken] = square(a);
        const Number x = subtract(top, taken);
        return add(x, {x.low & (0 - flag), x.high & (0 - flag)});
    }
    // c is added to the term that is ready first, which keeps the addition off the critical path.
    [[nodiscard]] FSIG_INLINE Number square_and_add(Number a, Number c) const {
        const auto [top, taken] = square(a);
        return subtract(add(top, c), taken);
    }
    [[nodiscard]] FSIG_INLINE Number multiply_and_add(Number a, Number b, Number c) const {
        const auto [top, taken] = montgomery(a, b, product(a.low, b.high), product(a.high, b.low));
        return subtract(add(top, c), taken);
    }

private:
    /// Stands for top - taken mod n. Both are below n.
    struct Difference {
        Number top;
        Number taken;
    };

    FSIG_INLINE static Wide whole(Number x) { return Wide{x.high} << 64 | x.low; }
    FSIG_INLINE static Number parts(Wide x) {
        return {static_cast<Limb>(x), static_cast<Limb>(x >> 64)};
    }

    // Montgomery's product, a * b / 2^128 mod n. Choose q so that q * n and a * b agree in their
    // low two limbs. The product is then the difference of their high two limbs. `subtract` is mod
    // n, for a below n and b at most n.
#if defined(__x86_64__) && defined(__BMI2__)
    // GCC's code for the C++ form below takes twice as many instructions.

    [[nodiscard]] FSIG_INLINE Number subtract(Number a, Number b) const {
        Number back{};
        asm("sub %[b0], %[a0]\n"
            "sbb %[b1], %[a1]\n"
            "cmovc %[n0], %[c0]\n"
            "cmovc %[n1], %[c1]\n"
            "add %[c0], %[a0]\n"
            "adc %[c1], %[a1]"
            : [a0] "+&r"(a.low), [a1] "+&r"(a.high), [c0] "+&r"(back.low), [c1] "+&r"(back.high)
            : [b0] "r"(b.low), [b1] "r"(b.high), [n0] "m"(n.low), [n1] "m"(n.high)
            : "cc");
        return a;
    }

    FSIG_INLINE static Number product(Limb a, Limb b) {
        Number out;
        asm("mulx %[b], %[low], %[high]"
            : [low] "=r"(out.low), [high] "=r"(out.high)
            : "d"(a), [b] "rm"(b));
        return out;
    }

    /// Adds x to the three limbs that are `middle` and, above it, `top`.
    FSIG_INLINE static void add_across(Limb& middle, Number& top, Number x) {
        asm("add %[x0], %[t1]\n"
            "adc %[x1], %[t2]\n"
            "adc $0, %[t3]"
            : [t1] "+&r"(middle), [t2] "+&r"(top.low), [t3] "+r"(top.high)
            : [x0] "r"(x.low), [x1] "r"(x.high)
            : "cc");
    }
#else
    [[nodiscard]] FSIG_INLINE Number subtract(Number a, Number b) const {
        return parts(whole(a) - whole(b) + whole(choose(whole(a) < whole(b) ? 1 : 0, n, {})));
    }

    FSIG_INLINE static Number product(Limb a, Limb b) { return parts(Wide{a} * b); }

    FSIG_INLINE static void add_across(Limb& middle, Number& top, Number x) {
        middle += x.low;
        top = parts(whole(top) + x.high + (middle < x.low ? 1 : 0));
    }
#endif

    /// Reduces the product of a and b, given its two cross terms.
    [[nodiscard]] FSIG_INLINE Difference montgomery(Number a, Number b, Number cross_1,
                                                    Number cross_2) const {
        Number bottom = product(a.low, b.low);
        Number top = product(a.high, b.high);
        add_across(bottom.high, top, cross_1);
        add_across(bottom.high, top, cross_2);

        const Limb q0 = bottom.low * inverse_;
        Limb middle = product(q0, n.low).high;
        const Number first = product(q0, n.high);
        const Limb q1 = (bottom.high - middle - first.low) * inverse_;
        Number taken = product(q1, n.high);
        add_across(middle, taken, first);
        add_across(middle, taken, product(q1, n.low));
        return {top, taken};
    }

    [[nodiscard]] FSIG_INLINE Difference square(Number a) const {
        const Number cross = product(a.low, a.high);
        return montgomery(a, a, cross, cross);
    }

    Limb inverse_;
};

}  // namespace fsig::detail
