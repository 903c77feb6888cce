#pragma once

#include "src/arith/backends/packing.hpp"
#include "src/arith/backends/wide_kernel.hpp"

namespace fsig::detail {

/// The kernel `Narrow` and the wide kernel of `Isa`, for a modulus of this size. If a column sum
/// could overflow, it declines the size by returning zero `digits`.
template <class Isa, class Narrow>
Arithmetic arithmetic_on(std::size_t modulus_bits, double wide_cost) {
    constexpr std::size_t tile_bits = Isa::tile_digits * Isa::digit_bits;
    const std::size_t digits =
        (modulus_bits + Narrow::spare_bits + tile_bits - 1) / tile_bits * Isa::tile_digits;

    // A column takes `digits` products from a * b and as many from q * n, and carries that come to
    // less than two more. A split product has two parts, and its column needs a bit for its sign.
    constexpr unsigned term_bits = Isa::split ? split_bits + 2 : 2 * Isa::digit_bits;
    constexpr std::size_t sum_bits = 8 * sizeof(typename Isa::Sum) / Isa::lanes;
    if (2 * digits + 2 > std::size_t{1} << (sum_bits - term_bits)) return {};

    return {Isa::digit_bits,          digits,    &Narrow::kernel,
            &WideKernel<Isa>::kernel, wide_cost, Packing<Isa>::pack_var};
}

}  // namespace fsig::detail
