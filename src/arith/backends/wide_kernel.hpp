#pragma once

#include "src/arith/backends/tiles.hpp"

namespace fsig::detail {

/// A Montgomery product with one number in each lane of a vector, column by column.
///
/// Needs 4n <= R, so that inputs below 2n give an output below 2n and no final subtraction, and
/// room for a column: 2 * digits products and a carry. In general the output is below a * b / R +
/// n, so with a `FoldingKernel`'s spare bits, it can take that kernel's larger numbers too.
template <class Isa>
class WideKernel {
    using Vec = typename Isa::Vec;
    using Sum = typename Isa::Sum;
    static constexpr std::size_t side = Isa::tile_digits;
    static_assert(side * sizeof(Vec) % alignof(Sum) == 0, "whole rows must leave scratch aligned");

    static const Vec* vectors(const Limb* limbs) { return reinterpret_cast<const Vec*>(limbs); }
    static Vec* vectors(Limb* limbs) { return reinterpret_cast<Vec*>(limbs); }

    // Layout of `modulus`: -1/n, then n's digits. Layout of `scratch`: the tiles' totals, then
    // the quotient's digits.
    static std::size_t modulus_limbs(std::size_t digits) { return (digits + 1) * Isa::lanes; }
    static std::size_t scratch_limbs(std::size_t digits) {
        return Tiles<Isa, false>::total_count(digits) * sizeof(Sum) / sizeof(Limb) +
               digits * Isa::lanes;
    }

    static void prepare(Limb* modulus, const Limb* n, const Limb* inverse, std::size_t digits,
                        Limb* /*scratch*/) {
        vectors(modulus)[0] = load<Isa>(inverse) & digit_mask<Isa>;
        for (std::size_t i = 0; i < digits; ++i) vectors(modulus)[i + 1] = vectors(n)[i];
    }

    /// Step k sums the tiles whose lowest column is k. In the first half it then clears `side`
    /// columns; in the second half it writes `side` digits of `out`. No later step reads those
    /// digits of a or b, so `out` may be either of them.
    template <bool Square>
    FSIG_INLINE static void product(Vec* out, const Vec* a, const Vec* b, const Vec* modulus,
                                    std::size_t digits, Limb* scratch) {
        const Vec* n = modulus + 1;
        Sum* totals = reinterpret_cast<Sum*>(scratch);
        Vec* q = reinterpret_cast<Vec*>(totals + Tiles<Isa, Square>::total_count(digits));
        const Tiles<Isa, Square> tiles{a, b, q, n, digits, totals};
        Overhang<Isa, side> overhang;
        for (std::size_t k = 0; k < 2 * digits; k += side) {
            Column<Isa> columns[2 * side];
            tiles.sum(columns, k);
            overhang.add_to(columns);
            if (k < digits) {
                clear_low_columns<Isa, side>(columns, q + k, n, modulus[0]);
            } else {
                write_digits<Isa, side>(out + k - digits, columns);
            }
            overhang.take_from(columns);
        }
    }

    static void multiply(Limb* out, const Limb* a, const Limb* b, const Limb* modulus,
                         std::size_t digits, Limb* scratch) {
        product<false>(vectors(out), vectors(a), vectors(b), vectors(modulus), digits, scratch);
    }

    static void square(Limb* out, const Limb* a, const Limb* modulus, std::size_t digits,
                       Limb* scratch) {
        product<true>(vectors(out), vectors(a), vectors(a), vectors(modulus), digits, scratch);
    }

    static void select(Limb* out, const Limb* table, std::size_t rows, std::size_t row_limbs,
                       const Limb* choice) {
        select_row<Isa>(out, table, rows, row_limbs, load<Isa>(choice));
    }

public:
    static constexpr unsigned spare_bits = 2;
    static constexpr Kernel kernel{Isa::lanes, Isa::lanes, modulus_limbs, scratch_limbs,
                                   prepare,    multiply,   square,        select};
};

}  // namespace fsig::detail
