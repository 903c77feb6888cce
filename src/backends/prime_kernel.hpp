#pragma once

#include "src/backends/columns.hpp"

namespace fsig::detail {

/// Montgomery arithmetic modulo a short public number in each lane, all in registers.
///
/// Needs 16n <= R: products of inputs below 4n are then below 2n. A *flag* is 0 or 1 in each lane.
template <class Isa, std::size_t Digits>
class ShortModulus {
public:
    using Vec = typename Isa::Vec;
    struct Number {
        Vec digit[Digits];
    };

    Number n;
    Number one;  ///< R mod n

    /// Takes `count` numbers of `bits` bits; spare lanes repeat the last.
    void assign(const Limb* numbers, std::size_t count, unsigned bits) {
        const std::size_t limbs = (bits + 63) / 64;
        Vec limb[Digits * digit_bits / 64 + 2] = {};
        for (std::size_t i = 0; i < limbs; ++i) limb[i] = gather(numbers + i, limbs, count);
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) {
            const std::size_t at = i * digit_bits / 64;
            const std::size_t shift = i * digit_bits % 64;
            n.digit[i] = (limb[at] >> shift | limb[at + 1] << 1 << (63 - shift)) & mask;
        }

        // Newton's step doubles the correct low bits of -1/n, and -n has three to start with.
        inverse_ = (Vec{} - n.digit[0]) & mask;
        for (unsigned good = 3; good < digit_bits; good *= 2) {
            inverse_ = Isa::mul_digit(inverse_, Isa::mul_digit(inverse_, n.digit[0]) + 2);
        }

        one = {};
        one.digit[(bits - 1) / digit_bits] += Limb{1} << (bits - 1) % digit_bits;
        for (std::size_t i = bits - 1; i < Digits * digit_bits; ++i) one = add(one, one);
    }

    static Vec gather(const Limb* values, std::size_t stride, std::size_t count) {
        Limb lanes[Isa::lanes];
        for (std::size_t i = 0; i < Isa::lanes; ++i) {
            lanes[i] = values[(i < count ? i : count - 1) * stride];
        }
        return load<Isa>(lanes);
    }

    FSIG_INLINE static Vec bit(const Number& x, unsigned position) {
        return x.digit[position / digit_bits] >> position % digit_bits & 1;
    }

    FSIG_INLINE static Number choose(Vec flag, const Number& if_set, const Number& if_clear) {
        Number out;
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) {
            out.digit[i] =
                if_clear.digit[i] ^ ((if_set.digit[i] ^ if_clear.digit[i]) & (Vec{} - flag));
        }
        return out;
    }

    FSIG_INLINE static Vec equal(const Number& a, const Number& b) {
        Vec difference{};
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) difference |= a.digit[i] ^ b.digit[i];
        return (difference - 1) >> 63;
    }

    /// a + b as integers.
    FSIG_INLINE static Number sum(const Number& a, const Number& b) {
        Number out;
        Vec carry{};
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) {
            carry += a.digit[i] + b.digit[i];
            out.digit[i] = carry & mask;
            carry >>= digit_bits;
        }
        return out;
    }

    /// a - b where that is not negative, and a elsewhere.
    FSIG_INLINE static Number subtract_if_possible(const Number& a, const Number& b) {
        Number out;
        Vec borrow{};
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) {
            const Vec difference = a.digit[i] - b.digit[i] - borrow;
            out.digit[i] = difference & mask;
            borrow = difference >> 63;
        }
        return choose(borrow, a, out);
    }

    /// For a and b below n.
    [[nodiscard]] FSIG_INLINE Number add(const Number& a, const Number& b) const {
        return subtract_if_possible(sum(a, b), n);
    }
    [[nodiscard]] Number negate(const Number& a) const {
        return subtract_if_possible(subtract_if_possible(n, a), n);
    }
    /// From below 4n to below n.
    [[nodiscard]] Number reduce(const Number& x) const {
        return subtract_if_possible(subtract_if_possible(x, sum(n, n)), n);
    }

    /// a^2 * 2^flag.
    [[nodiscard]] FSIG_INLINE Number square_and_double(const Number& a, Vec flag) const {
        Column<Isa> columns[2 * Digits];
        double_and_add_square<Isa, Digits>(columns, a.digit);
        return finish(columns, [flag](auto column, std::size_t) { return column << flag; });
    }

    /// a^2 + c, for c below n.
    [[nodiscard]] FSIG_INLINE Number square_and_add(const Number& a, const Number& c) const {
        Column<Isa> columns[2 * Digits];
        double_and_add_square<Isa, Digits>(columns, a.digit);
        return finish(columns, [&c](auto column, std::size_t i) { return column + c.digit[i]; });
    }

    /// a * b + c, for c below n.
    [[nodiscard]] FSIG_INLINE Number multiply_and_add(const Number& a, const Number& b,
                                                      const Number& c) const {
        Column<Isa> columns[2 * Digits];
        add_product<Isa, Digits>(columns, a.digit, b.digit);
        return finish(columns, [&c](auto column, std::size_t i) { return column + c.digit[i]; });
    }

private:
    static constexpr unsigned digit_bits = Isa::digit_bits;
    static constexpr Limb mask = digit_mask<Isa>;

    /// Divides by R, applies `adjust` to each column of the result, and settles the carries.
    FSIG_INLINE Number finish(Column<Isa>* columns, auto adjust) const {
        Vec q[Digits];
        clear_low_columns<Isa, Digits>(columns, q, n.digit, inverse_);
        Number out;
        typename Isa::Sum carry{};
        FSIG_UNROLL
        for (std::size_t i = 0; i < Digits; ++i) {
            auto column = columns[Digits + i].low;
            if (Isa::split && i > 0) column += columns[Digits + i - 1].high;
            carry += adjust(column, i);
            out.digit[i] = static_cast<Vec>(carry) & mask;
            carry >>= digit_bits;
        }
        return out;
    }

    Vec inverse_;
};

/// `PrimeTests` for numbers of up to `max_bits` bits.
///
/// Both tests write n -+ 1 as d * 2^s with d odd, and look at d, 2d, 4d and so on. Those are the
/// last values that a left-to-right ladder over n -+ 1 meets, so all lanes climb the same ladder
/// whatever their s. A set bit restarts a lane's verdict, and its last set bit leaves it at d.
template <class Isa, std::size_t Digits>
class PrimeKernel {
    using Vec = typename Isa::Vec;
    using Ring = ShortModulus<Isa, Digits>;
    using Number = typename Ring::Number;

    /// One product is a long chain of dependent steps; this many vectors at once fill the CPU.
    static constexpr std::size_t interleaved = Isa::interleaved;
    static constexpr std::size_t batch = interleaved * Isa::lanes;

    struct Base2Ladder {
        Ring ring;
        Number exponent;
        Number x;  // 2^(the exponent's bits so far)
        Vec verdict;

        void start(const Limb* /*p*/, std::size_t /*count*/) {
            exponent = ring.n;
            exponent.digit[0] -= 1;
            x = ring.one;
        }
        FSIG_INLINE void step(Vec bit) { x = ring.square_and_double(x, bit); }
        void judge(Vec bit, unsigned /*position*/) {
            const Number value = ring.reduce(x);
            verdict = (verdict & ~bit) | (Ring::equal(value, ring.one) & bit) |
                      Ring::equal(value, ring.negate(ring.one));
        }
    };

    struct LucasLadder {
        Ring ring;
        Number exponent;
        Number v, next;  // V(k) and V(k + 1), for k the exponent's bits so far
        Number two, minus_two, p, minus_p;
        Vec verdict;

        void start(const Limb* parameters, std::size_t count) {
            Number plain_one{};
            plain_one.digit[0] += 1;
            exponent = Ring::sum(ring.n, plain_one);

            Limb any = 0;
            for (std::size_t i = 0; i < count; ++i) any |= parameters[i];
            const Vec plain_p = Ring::gather(parameters, 1, count);
            p = {};
            for (int i = 63 - __builtin_clzll(any); i >= 0; --i) {
                p = ring.add(ring.add(p, p), Ring::choose(plain_p >> i & 1, ring.one, Number{}));
            }
            two = ring.add(ring.one, ring.one);
            minus_two = ring.negate(two);
            minus_p = ring.negate(p);
            v = two;
            next = p;
        }
        /// V(2k) = V(k)^2 - 2 and V(2k + 1) = V(k) V(k + 1) - P.
        FSIG_INLINE void step(Vec bit) {
            const Number odd = ring.multiply_and_add(v, next, minus_p);
            const Number even = ring.square_and_add(Ring::choose(bit, next, v), minus_two);
            v = Ring::choose(bit, odd, even);
            next = Ring::choose(bit, even, odd);
        }
        /// Passes if V(d) = +-2 and U(d) = 0, which is to say V(d + 1) = +-P with the same sign,
        /// or if V(d * 2^r) = 0 for some r < s - 1.
        void judge(Vec bit, unsigned position) {
            const Number a = ring.reduce(v);
            const Number b = ring.reduce(next);
            const Vec at_d = (Ring::equal(a, two) & Ring::equal(b, p)) |
                             (Ring::equal(a, minus_two) & Ring::equal(b, minus_p));
            verdict = (verdict & ~bit) | (at_d & bit);
            if (position >= 2) verdict |= Ring::equal(a, Number{});
        }
    };

    /// The largest s among the lanes.
    static unsigned most_trailing_zeros(const Number& exponent) {
        Vec seen{};
        for (unsigned position = 1;; ++position) {
            seen |= Ring::bit(exponent, position);
            Limb lanes[Isa::lanes];
            store<Isa>(lanes, seen);
            Limb all = 1;
            for (const Limb lane : lanes) all &= lane;
            if (all != 0) return position;
        }
    }

    /// Tests up to `batch` numbers, whose exponents have no bit above `top`.
    template <class Ladder>
    static void climb(const Limb* numbers, const Limb* p, std::size_t count, unsigned bits,
                      unsigned top, std::uint8_t* passed) {
        Ladder ladders[interleaved];
        unsigned judge_from[interleaved];
        std::size_t used = 0;
        for (std::size_t first = 0; first < count; first += Isa::lanes, ++used) {
            const std::size_t filled = count - first < Isa::lanes ? count - first : Isa::lanes;
            Ladder& ladder = ladders[used];
            ladder.ring.assign(numbers + first * ((bits + 63) / 64), filled, bits);
            ladder.start(p == nullptr ? p : p + first, filled);
            ladder.verdict = Vec{};
            judge_from[used] = most_trailing_zeros(ladder.exponent);
        }
        for (unsigned position = top; position >= 1; --position) {
            for (std::size_t i = 0; i < used; ++i) {
                const Vec bit = Ring::bit(ladders[i].exponent, position);
                ladders[i].step(bit);
                if (position <= judge_from[i]) ladders[i].judge(bit, position);
            }
        }
        Limb verdicts[batch];
        for (std::size_t i = 0; i < used; ++i) {
            store<Isa>(verdicts + i * Isa::lanes, ladders[i].verdict);
        }
        for (std::size_t i = 0; i < count; ++i) passed[i] = static_cast<std::uint8_t>(verdicts[i]);
    }

    template <class Ladder>
    static void test_all(const Limb* numbers, const Limb* p, std::size_t count, unsigned bits,
                         unsigned top, std::uint8_t* passed) {
        for (std::size_t first = 0; first < count; first += batch) {
            climb<Ladder>(numbers + first * ((bits + 63) / 64), p == nullptr ? p : p + first,
                          count - first < batch ? count - first : batch, bits, top, passed + first);
        }
    }

    static void strong_base_2_var(const Limb* numbers, std::size_t count, unsigned bits,
                                  std::uint8_t* passed) {
        test_all<Base2Ladder>(numbers, nullptr, count, bits, bits - 1, passed);
    }

    static void lucas_var(const Limb* numbers, const Limb* p, std::size_t count, unsigned bits,
                          std::uint8_t* passed) {
        test_all<LucasLadder>(numbers, p, count, bits, bits, passed);
    }

public:
    static constexpr unsigned max_bits = Digits * Isa::digit_bits - 4;
    static constexpr PrimeTests tests{Isa::lanes, batch, strong_base_2_var, lucas_var};
};

/// The first of `Kernels` that is long enough for `bits`.
template <class First, class... Rest>
PrimeTests shortest_prime_tests(unsigned bits) {
    if constexpr (sizeof...(Rest) == 0) {
        static_assert(First::max_bits >= max_tested_bits);
    } else if (bits > First::max_bits) {
        return shortest_prime_tests<Rest...>(bits);
    }
    return First::tests;
}

}  // namespace fsig::detail
