#pragma once

#include <cstdint>

#ifdef __CUDACC__
#define FSIG_SHARED __host__ __device__ __forceinline__
#else
#define FSIG_SHARED inline
#endif
#ifdef __CUDA_ARCH__
#define FSIG_UNROLL_ON_DEVICE _Pragma("unroll")
#define FSIG_LOOP_ON_DEVICE _Pragma("unroll 1")
#else
#define FSIG_UNROLL_ON_DEVICE
#define FSIG_LOOP_ON_DEVICE
#endif

/// Arithmetic modulo one public number of up to 128 bits, for a GPU's threads and, in tests, the
/// CPU.
namespace gpu {

using Word = std::uint32_t;
using Limb = std::uint64_t;
using Wide = unsigned __int128;

/// Word `i` of `x`, counting from the lowest.
FSIG_SHARED Word word_of(Wide x, unsigned i) {
    return static_cast<Word>(x >> 32 * i);
}

/// The number whose four words start at `words`.
FSIG_SHARED Wide joined(const Word* words) {
    return Wide{Limb{words[3]} << 32 | words[2]} << 64 | (Limb{words[1]} << 32 | words[0]);
}

/// 1/odd mod 2^32. Newton's step doubles the correct low bits, and `odd` has three to start with.
FSIG_SHARED constexpr Word inverse_of(Word odd) {
    Word inverse = odd;
    for (unsigned good = 3; good < 32; good *= 2) inverse *= 2 - inverse * odd;
    return inverse;
}

/// A run of additions, each of which takes the carry of the one before. On a GPU the carry is the
/// thread's one carry flag, so a chain must end before the next begins.
class Chain {
public:
    /// sum += a.
    FSIG_SHARED void add(Word& sum, Word a) {
#ifdef __CUDA_ARCH__
        if (begun_) {
            asm volatile("addc.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(a));
        } else {
            asm volatile("add.cc.u32 %0, %0, %1;" : "+r"(sum) : "r"(a));
        }
        begun_ = true;
#else
        const Limb total = Limb{sum} + a + carry_;
        sum = static_cast<Word>(total);
        carry_ = static_cast<Word>(total >> 32);
#endif
    }

    /// rest -= a. A chain that subtracts does nothing else.
    FSIG_SHARED void subtract(Word& rest, Word a) {
#ifdef __CUDA_ARCH__
        if (begun_) {
            asm volatile("subc.cc.u32 %0, %0, %1;" : "+r"(rest) : "r"(a));
        } else {
            asm volatile("sub.cc.u32 %0, %0, %1;" : "+r"(rest) : "r"(a));
        }
        begun_ = true;
#else
        const Limb total = Limb{rest} - a - carry_;
        rest = static_cast<Word>(total);
        carry_ = static_cast<Word>(total >> 63);
#endif
    }

    /// Adds a b to the two words at `sum`. On a GPU this is one instruction.
    FSIG_SHARED void add_product(Word* sum, Word a, Word b) {
#ifdef __CUDA_ARCH__
        if (begun_) {
            asm volatile("madc.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[0]) : "r"(a), "r"(b));
        } else {
            asm volatile("mad.lo.cc.u32 %0, %1, %2, %0;" : "+r"(sum[0]) : "r"(a), "r"(b));
        }
        asm volatile("madc.hi.cc.u32 %0, %1, %2, %0;" : "+r"(sum[1]) : "r"(a), "r"(b));
        begun_ = true;
#else
        add(sum[0], a * b);
        add(sum[1], static_cast<Word>(Limb{a} * b >> 32));
#endif
    }

private:
    [[maybe_unused]] bool begun_ = false;
    [[maybe_unused]] Word carry_ = 0;
};

/// Returns sum + a b. Left to itself, nvcc often takes two or three instructions for this.
FSIG_SHARED Limb plus_product(Limb sum, Word a, Word b) {
#ifdef __CUDA_ARCH__
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(sum) : "r"(a), "r"(b));
    return sum;
#else
    return sum + Limb{a} * b;
#endif
}

/// Writes a b to the two words at `out`.
FSIG_SHARED void set_product(Word* out, Word a, Word b) {
    const Limb product = plus_product(0, a, b);
    out[0] = word_of(product, 0);
    out[1] = word_of(product, 1);
}

/// Montgomery arithmetic, with R = 2^128, modulo an odd n. Results are below n, and so must the
/// operands be, except where a function says otherwise.
///
/// A GPU adds a product to two neighbouring registers at once, but only to an aligned pair. So sums
/// are kept in two parts: `even` takes the products that start at an even word, and `odd` the rest.
class Ring {
public:
    Wide n;

    FSIG_SHARED explicit Ring(Wide modulus) : n(modulus), inverse_(0 - inverse_of(word_of(n, 0))) {}

    /// R mod n, which stands for 1. `bits` is the length of n.
    [[nodiscard]] FSIG_SHARED Wide one(unsigned bits) const {
        Wide power = Wide{1} << (bits - 1);
        FSIG_LOOP_ON_DEVICE
        for (unsigned i = bits - 1; i < 128; ++i) power = add(power, power);
        return power;
    }

    /// Returns a - b mod n. b may equal n.
    [[nodiscard]] FSIG_SHARED Wide subtract(Wide a, Wide b) const {
        Word rest[5] = {word_of(a, 0), word_of(a, 1), word_of(a, 2), word_of(a, 3), 0};
        Chain down;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i) down.subtract(rest[i], word_of(b, i));
        down.subtract(rest[4], 0);
        Chain up;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i) up.add(rest[i], word_of(n, i) & rest[4]);
        return joined(rest);
    }
    [[nodiscard]] FSIG_SHARED Wide add(Wide a, Wide b) const { return subtract(a, n - b); }

    /// Returns a / 2^count mod n, for a count below 32.
    [[nodiscard]] FSIG_SHARED Wide halved(Wide a, Word count) const {
        // Adding this multiple of n clears the low bits, and leaves a sum below 2^count n.
        const Word q = word_of(a, 0) * inverse_ & ~(~Word{0} << count);
        Word sum[5] = {word_of(a, 0), word_of(a, 1), word_of(a, 2), word_of(a, 3), 0};
        Word odd[5] = {};
        set_product(odd + 1, word_of(n, 1), q);
        set_product(odd + 3, word_of(n, 3), q);
        add_row(sum, n, 0, q);
        Chain chain;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 1; i < 5; ++i) chain.add(sum[i], odd[i]);
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i)
            sum[i] = static_cast<Word>((Limb{sum[i + 1]} << 32 | sum[i]) >> count % 32);
        return joined(sum);
    }

    /// Returns a b / R mod n.
    [[nodiscard]] FSIG_SHARED Wide multiply(Wide a, Wide b) const {
        Word even[9] = {};
        Word odd[9] = {};
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i)
            set_product((i % 2 == 0 ? even : odd) + i, word_of(a, i), word_of(b, 0));
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 1; i < 4; ++i) {
            add_row((i % 2 == 0 ? even : odd) + i, a, 0, word_of(b, i));
            add_row((i % 2 == 0 ? odd : even) + i + 1, a, 1, word_of(b, i));
        }
        Chain chain;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 1; i < 8; ++i) chain.add(even[i], odd[i]);
        return reduce(even);
    }

    /// Returns a^2 / R mod n.
    [[nodiscard]] FSIG_SHARED Wide square(Wide a) const {
        Word even[8] = {};
        Word odd[8] = {};
        const Word w[4] = {word_of(a, 0), word_of(a, 1), word_of(a, 2), word_of(a, 3)};
        // The products of different words, whose sum is below 2^224.
        set_product(even + 2, w[0], w[2]);
        set_product(even + 4, w[1], w[3]);
        set_product(odd + 1, w[0], w[1]);
        set_product(odd + 3, w[0], w[3]);
        Chain rest;
        rest.add_product(odd + 3, w[1], w[2]);
        rest.add_product(odd + 5, w[2], w[3]);
        Chain both;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 2; i < 7; ++i) both.add(odd[i], even[i]);

        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 1; i < 8; ++i) even[i] = odd[i] << 1 | odd[i - 1] >> 31;
        Chain squares;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i) squares.add_product(even + std::size_t{2} * i, w[i], w[i]);
        return reduce(even);
    }

private:
    /// Adds b times words `first` and `first + 2` of `a` to the five words at `sum`.
    FSIG_SHARED static void add_row(Word* sum, Wide a, unsigned first, Word b) {
        Chain chain;
        chain.add_product(sum, word_of(a, first), b);
        chain.add_product(sum + 2, word_of(a, first + 2), b);
        chain.add(sum[4], 0);
    }

    /// Returns t / R mod n, for a number t of eight words that is below n R.
    [[nodiscard]] FSIG_SHARED Wide reduce(const Word* t) const {
        // Each step adds the multiple of n that clears one more word of t's low half.
        Word even[9] = {t[0], t[1], t[2], t[3]};
        Word odd[9] = {};
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i) {
            Word* const aligned = (i % 2 == 0 ? even : odd) + i;
            Word* const other = (i % 2 == 0 ? odd : even) + i;
            Chain chain;
            if (i > 0) chain.add(aligned[0], other[0]);
            const Word q = aligned[0] * inverse_;
            FSIG_UNROLL_ON_DEVICE
            for (unsigned j = 1; j < 4; j += 2) {
                if (i == 0) set_product(other + j, word_of(n, j), q);
                if (i > 0) chain.add_product(other + j, word_of(n, j), q);
            }
            add_row(aligned, n, 0, q);
        }
        // What is left of the low half is at most n.
        return subtract(joined(t + 4), n - joined(even + 4) - joined(odd + 4));
    }

    Word inverse_;  // -1/n mod 2^32
};

}  // namespace gpu
