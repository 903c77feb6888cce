#pragma once

#include <type_traits>

#include "src/arith/backends/columns.hpp"

/// The bulk of the wide kernel's work: a * b + q * n, cut into square tiles of digit products.
///
/// `sum(columns, k)` adds up every tile whose lowest column is k. While k < digits it leaves out
/// the tile of q's digits from k up, which are not yet known. It is called with k = 0, side,
/// 2 * side and so on, and from then on reads no digit of a or b below k - digits + side.
namespace fsig::detail {

/// The side of a tile, in digits. At this size a tile's columns fit in AVX2's registers. Also,
/// 1536, 2048 and 3072 bits come to a whole number of tiles, or nearly, with digits of 28 and of 52
/// bits.
inline constexpr std::size_t tile_digits = 5;

/// Computes each tile directly, by schoolbook multiplication. If `Square` is set, b must be a.
template <class Isa, bool Square>
struct PlainTiles {
    using Vec = typename Isa::Vec;
    static constexpr std::size_t side = tile_digits;

    const Vec *a, *b, *q, *n;
    std::size_t digits;
    Vec* scratch;

    static std::size_t scratch_vectors(std::size_t /*digits*/) { return 0; }

    FSIG_INLINE void sum(Column<Isa>* columns, std::size_t k) const {
        const std::size_t first = k < digits ? 0 : k - digits + side;
        if constexpr (Square) {
            std::size_t i = first;
            for (; 2 * i < k; i += side) add_product<Isa, side>(columns, a + i, a + k - i);
            if (2 * i == k) {
                double_and_add_square<Isa, side>(columns, a + i);
            } else {
                FSIG_UNROLL
                for (std::size_t c = 0; c < 2 * side; ++c) columns[c].add(columns[c]);
            }
        } else {
            for (std::size_t i = first; i <= k && i < digits; i += side) {
                add_product<Isa, side>(columns, a + i, b + k - i);
            }
        }
        for (std::size_t i = first; i < k && i < digits; i += side) {
            add_product<Isa, side>(columns, q + i, n + k - i);
        }
    }
};

/// Two tiles for the price of one, by Karatsuba's identity:
///
///     X_i Y_j + X_j Y_i = X_i Y_i + X_j Y_j - (X_i - X_j)(Y_i - Y_j)
///
/// Over all the pairs of one step, the diagonal tiles X_i Y_i make a run, and the sum of a run is
/// the difference of two running totals. Sums may wrap around on the way; a finished column is the
/// same as `PlainTiles` gives.
template <class Isa, bool Square>
struct PairedTiles {
    using Vec = typename Isa::Vec;
    static constexpr std::size_t side = tile_digits;
    static constexpr std::size_t span = 2 * side - 1;  // columns in a tile

    const Vec *a, *b, *q, *n;
    std::size_t digits;
    /// Running totals. The entry at 2 * k sums the diagonal tiles below digit k: those of a * b
    /// from digit 0 up, and those of q * n from digit `side` up.
    Vec* totals;

    static std::size_t scratch_vectors(std::size_t digits) { return 2 * (digits + side); }

    FSIG_INLINE void sum(Column<Isa>* columns, std::size_t k) const {
        Vec run[span];
        sum_diagonals(run, k);

        const std::size_t first = k < digits ? 0 : k - digits + side;
        for (std::size_t i = first; 2 * i < k; i += side) {
            add_differences<Square>(columns, a + i, a + k - i, b + i, b + k - i);
        }
        // While k < digits, q's lowest tile has no partner yet.
        for (std::size_t i = first == 0 ? side : first; 2 * i < k; i += side) {
            add_differences<false>(columns, q + i, q + k - i, n + i, n + k - i);
        }
        FSIG_UNROLL
        for (std::size_t c = 0; c < span; ++c) columns[c].low = run[c] - columns[c].low;
        if (k > 0 && k < digits) add_product<Isa, side>(columns, q, n + k);
    }

private:
    FSIG_INLINE void sum_diagonals(Vec* run, std::size_t k) const {
        Column<Isa> total[span];
        if (k > 0) {
            const Vec* latest = totals + 2 * (k <= digits ? k : digits);
            FSIG_UNROLL
            for (std::size_t c = 0; c < span; ++c) total[c].low = latest[c];
        }
        if (k > side && k <= digits) {
            add_product<Isa, side>(total, q + k - side, n + k - side);
            save(total, k);
        }
        if (k < digits) {
            add_tile<Square>(total, a + k,
                             [&](std::size_t j) FSIG_INLINE_LAMBDA { return b[k + j]; });
            save(total, k + side);  // the next step adds the tile of q * n
        } else {
            FSIG_UNROLL
            for (std::size_t c = 0; c < span; ++c)
                total[c].low -= totals[2 * (k - digits + side) + c];
        }
        FSIG_UNROLL
        for (std::size_t c = 0; c < span; ++c) run[c] = total[c].low;
    }

    FSIG_INLINE void save(const Column<Isa>* total, std::size_t k) const {
        FSIG_UNROLL
        for (std::size_t c = 0; c < span; ++c) totals[2 * k + c] = total[c].low;
    }

    /// columns += x * y, where `y(j)` gives a digit and is not called if y is the `Same` as x.
    template <bool Same>
    FSIG_INLINE static void add_tile(Column<Isa>* columns, const Vec* x, auto y) {
        FSIG_UNROLL
        for (std::size_t j = 0; j < side; ++j) {
            if constexpr (Same) columns[2 * j].add_product(x[j], x[j]);
            const Vec factor = Same ? x[j] + x[j] : y(j);
            FSIG_UNROLL
            for (std::size_t i = Same ? j + 1 : 0; i < side; ++i) {
                columns[i + j].add_product(x[i], factor);
            }
        }
    }

    /// columns += (x_i - x_j)(y_i - y_j).
    template <bool Same>
    FSIG_INLINE static void add_differences(Column<Isa>* columns, const Vec* x_i, const Vec* x_j,
                                            const Vec* y_i, const Vec* y_j) {
        Vec x[side];
        FSIG_UNROLL
        for (std::size_t i = 0; i < side; ++i) x[i] = x_i[i] - x_j[i];
        add_tile<Same>(columns, x,
                       [&](std::size_t j) FSIG_INLINE_LAMBDA { return y_i[j] - y_j[j]; });
    }
};

/// `PairedTiles` multiplies differences, which may be negative. An `Isa` with split products cannot
/// do that.
template <class Isa, bool Square>
using Tiles = std::conditional_t<Isa::split, PlainTiles<Isa, Square>, PairedTiles<Isa, Square>>;

}  // namespace fsig::detail
