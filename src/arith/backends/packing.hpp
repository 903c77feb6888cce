#pragma once

#include "src/arith/backends/columns.hpp"

namespace fsig::detail {

/// `Arithmetic::pack_var`. It multiplies each half of the factors, and then the two results. Every
/// number here is a whole number of tiles long.
template <class Isa>
class Packing {
    using Vec = typename Isa::Vec;
    static constexpr std::size_t side = Isa::tile_digits;

    static std::size_t digits_for(std::size_t bits) {
        return (bits + side * Isa::digit_bits - 1) / (side * Isa::digit_bits) * side;
    }

    /// Cuts one factor for each lane into digits.
    static void split(Vec* out, const Limb* factors, std::size_t limbs, std::size_t bits) {
        Limb turned[max_packed_limbs][Isa::lanes];
        for (std::size_t i = 0; i < limbs; ++i) {
            FSIG_UNROLL
            for (std::size_t lane = 0; lane < Isa::lanes; ++lane)
                turned[i][lane] = factors[lane * limbs + i];
        }
        for (std::size_t i = 0; i < digits_for(bits); ++i) {
            const std::size_t at = i * Isa::digit_bits / 64;
            const std::size_t shift = i * Isa::digit_bits % 64;
            Vec digit = at < limbs ? load<Isa>(turned[at]) >> shift : Vec{};
            if (at + 1 < limbs) digit |= load<Isa>(turned[at + 1]) << 1 << (63 - shift);
            out[i] = digit & digit_mask<Isa>;
        }
    }

    static void multiply(Vec* out, std::size_t digits, const Vec* a, std::size_t a_digits,
                         const Vec* b, std::size_t b_digits) {
        Overhang<Isa, side> overhang;
        for (std::size_t k = 0; k < digits; k += side) {
            Column<Isa> columns[2 * side];
            overhang.add_to(columns);
            const std::size_t end = k < a_digits ? k + side : a_digits;
            for (std::size_t i = k < b_digits ? 0 : k - b_digits + side; i < end; i += side)
                add_product<Isa, side>(columns, a + i, b + k - i);
            write_digits<Isa, side>(out + k, columns);
            overhang.take_from(columns);
        }
    }

    // NOLINTNEXTLINE(misc-no-recursion): each call halves `count`
    static void pack(Vec* out, const Limb* factors, std::size_t limbs, std::size_t count,
                     std::size_t bits, Vec* scratch) {
        if (count == 1) return split(out, factors, limbs, bits);
        const std::size_t half = count / 2;
        const std::size_t a_digits = digits_for(half * bits);
        const std::size_t b_digits = digits_for((count - half) * bits);
        Vec* const a = scratch;
        Vec* const b = a + a_digits;
        pack(a, factors, limbs, half, bits, b + b_digits);
        pack(b, factors + half * Isa::lanes * limbs, limbs, count - half, bits, b + b_digits);
        multiply(out, digits_for(count * bits), a, a_digits, b, b_digits);
    }

public:
    static void pack_var(Limb* out, const Limb* factors, std::size_t limbs, std::size_t count,
                         std::size_t bits, Limb* scratch) {
        pack(reinterpret_cast<Vec*>(out), factors, limbs, count, bits,
             reinterpret_cast<Vec*>(scratch));
    }
};

}  // namespace fsig::detail
