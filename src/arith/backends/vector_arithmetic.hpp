#pragma once

#include "src/arith/backends/narrow_kernel.hpp"
#include "src/arith/backends/wide_kernel.hpp"

namespace fsig::detail {

/// The narrow and wide kernels of `Isa` for a modulus of this size. If a column sum could overflow,
/// it declines the size by returning zero `digits`.
template <class Isa>
Arithmetic vector_arithmetic(std::size_t modulus_bits, double wide_cost) {
    constexpr std::size_t tile_bits = tile_digits * Isa::digit_bits;
    const std::size_t digits = (modulus_bits + 2 + tile_bits - 1) / tile_bits * tile_digits;

    // A column takes `digits` products from a * b and as many from q * n, each in two halves if
    // they are split, and carries that come to less than two more terms.
    constexpr unsigned term_bits = Isa::split ? Isa::digit_bits : 2 * Isa::digit_bits;
    const std::size_t terms = (Isa::split ? 4 : 2) * digits + 2;
    if (terms > std::size_t{1} << (64 - term_bits)) return {};

    return {Isa::digit_bits, digits, &NarrowKernel<Isa>::kernel, &WideKernel<Isa>::kernel,
            wide_cost};
}

}  // namespace fsig::detail
