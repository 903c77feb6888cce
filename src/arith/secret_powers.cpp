#include "src/arith/secret_powers.hpp"

#include <algorithm>
#include <vector>

#include "src/arith/comb.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

/// Every lookup reads the whole table, so a larger one costs more than it saves.
constexpr unsigned window_bits = 5;
constexpr std::size_t window_rows = std::size_t{1} << window_bits;
constexpr std::size_t max_combs = 6;

template <class T>
PerLane<T> per_lane(std::span<const T> all, std::size_t first, std::size_t count) {
    PerLane<T> some{};
    std::ranges::copy(all.subspan(first, count), some.begin());
    return some;
}

/// Raises the bases in `lanes` to each exponent in turn. results[lane * exponents.size() + j].
void comb_powers(Lanes& lanes, std::span<const LimbSpan> results, const PerLane<LimbView>& bases,
                 Secrecy base_secrecy, std::span<const LimbView> exponents,
                 std::size_t exponent_bits, ProgressMeter& meter) {
    const CombShape shape(exponent_bits, window_bits);
    const std::size_t block_columns = (shape.spacing + max_combs - 1) / max_combs;
    const std::size_t blocks = (shape.spacing + block_columns - 1) / block_columns;
    Numbers table = lanes.rows(blocks * shape.rows(), base_secrecy);
    fill_combs(lanes, table, bases, shape, blocks, block_columns);

    Numbers work = lanes.rows(2, Secrecy::secret);
    const LimbSpan x = work[0];
    const LimbSpan entry = work[1];
    for (std::size_t j = 0; j < exponents.size(); ++j) {
        lanes.enter_one(x);
        for (std::size_t offset = block_columns; offset-- > 0;) {
            lanes.square(x, x);
            for (std::size_t c = offset; c < shape.spacing; c += block_columns) {
                PerLane<Limb> choice{};
                choice.fill(shape.column(exponents[j], c));
                lanes.select(entry, table, c / block_columns * shape.rows(), shape.rows(), choice);
                lanes.multiply(x, x, entry);
            }
        }
        PerLane<LimbSpan> out{};
        for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
            out[lane] = results[lane * exponents.size() + j];
        }
        lanes.leave(out, x);
        meter.add(lanes.count());
    }
}

}  // namespace

void secret_powers(Lanes& lanes, const PerLane<LimbSpan>& results, const PerLane<LimbView>& bases,
                   const PerLane<LimbView>& exponents, std::size_t exponent_bits) {
    Numbers rows = lanes.rows(window_rows + 2, Secrecy::secret);
    const LimbSpan x = rows[window_rows];
    const LimbSpan entry = rows[window_rows + 1];
    lanes.fill_powers(rows, 0, window_rows, bases);

    const auto look_up = [&](LimbSpan out, std::size_t window) {
        PerLane<Limb> choice{};
        for (std::size_t lane = 0; lane < lanes.count(); ++lane) {
            choice[lane] = bits_at(exponents[lane], window * window_bits, window_bits);
        }
        lanes.select(out, rows, 0, window_rows, choice);
    };
    std::size_t window = exponent_bits == 0 ? 0 : (exponent_bits - 1) / window_bits;
    look_up(x, window);
    while (window-- > 0) {
        for (unsigned i = 0; i < window_bits; ++i) lanes.square(x, x);
        look_up(entry, window);
        lanes.multiply(x, x, entry);
    }
    lanes.leave(results, x);
}

void secret_powers_of_two(Lanes& lanes, const PerLane<LimbSpan>& results,
                          const PerLane<LimbView>& exponents, std::size_t exponent_bits) {
    const unsigned bits = lanes.shift_window();
    if (bits == 0) {
        static constexpr std::array<Limb, 1> two{2};
        PerLane<LimbView> bases{};
        bases.fill(two);
        return secret_powers(lanes, results, bases, exponents, exponent_bits);
    }
    Numbers row = lanes.rows(1, Secrecy::secret);
    const LimbSpan x = row[0];
    lanes.enter_one(x);
    for (std::size_t window = (exponent_bits + bits - 1) / bits; window-- > 0;) {
        for (unsigned i = 0; i < bits; ++i) lanes.square(x, x);
        PerLane<Limb> counts{};
        for (std::size_t lane = 0; lane < lanes.count(); ++lane)
            counts[lane] = bits_at(exponents[lane], window * bits, bits);
        lanes.shift(x, counts);
    }
    lanes.leave(results, x);
}

void secret_powers(const Modulus& modulus, std::span<const LimbSpan> results,
                   std::span<const LimbView> bases, std::span<const LimbView> exponents,
                   std::size_t exponent_bits) {
    for_each_group(modulus.arithmetic(), results.size(), [&](std::size_t first, std::size_t size) {
        Lanes lanes(modulus, size);
        secret_powers(lanes, per_lane(results, first, size), per_lane(bases, first, size),
                      per_lane(exponents, first, size), exponent_bits);
    });
}

void secret_power_grid(const Modulus& modulus, std::span<const LimbSpan> results,
                       std::span<const LimbView> bases, Secrecy base_secrecy,
                       std::span<const LimbView> exponents, std::size_t exponent_bits,
                       const Progress& progress) {
    const std::size_t each = exponents.size();
    ProgressMeter meter(progress, "raising to secret powers", results.size());
    if (each == 1) {
        const std::vector<LimbView> same(bases.size(), exponents[0]);
        secret_powers(modulus, results, bases, same, exponent_bits);
        return meter.add(results.size());
    }
    for_each_group(modulus.arithmetic(), bases.size(), [&](std::size_t first, std::size_t size) {
        Lanes lanes(modulus, size);
        comb_powers(lanes, results.subspan(first * each, size * each), per_lane(bases, first, size),
                    base_secrecy, exponents, std::max<std::size_t>(exponent_bits, 1), meter);
    });
    meter.add(0);  // to report what other threads did last
}

}  // namespace fsig::detail
