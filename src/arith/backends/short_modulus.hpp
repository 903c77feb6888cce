#pragma once

#include "src/arith/backends/columns.hpp"

namespace fsig::detail {

/// Montgomery arithmetic modulo a short public number in each lane, all in registers: a
/// `Ring` for `PrimeKernel`.
///
/// Needs 16n <= R: products of inputs below 4n are then below 2n.
template <class Isa, std::size_t Digits>
class ShortModulus {
public:
    static constexpr unsigned max_bits = Digits * Isa::digit_bits - 4;
    static constexpr std::size_t lanes = Isa::lanes;
    static constexpr std::size_t interleaved = Isa::interleaved;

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
        Limb each[lanes];
        for (std::size_t i = 0; i < lanes; ++i) {
            each[i] = values[(i < count ? i : count - 1) * stride];
        }
        return load<Isa>(each);
    }

    /// (n - 1) / 2, plus `extra`.
    [[nodiscard]] Number half(Limb extra) const {
        Number out;
        Number addend{};
        addend.digit[0] += extra;
        for (std::size_t i = 0; i < Digits; ++i) {
            out.digit[i] = n.digit[i] >> 1;
            if (i + 1 < Digits) out.digit[i] |= (n.digit[i + 1] & 1) << (digit_bits - 1);
        }
        return sum(out, addend);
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

    /// a - b in the lanes where that is not negative, and a in the others.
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
    /// Reduces a number that is below 4n to one below n.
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

}  // namespace fsig::detail
