#include "src/arith/modulus.hpp"

#include <algorithm>

namespace fsig::detail {

Arithmetic arithmetic_for(std::size_t bits, const Backend& backend) {
    const Arithmetic preferred = backend.arithmetic(bits);
    return preferred.digits != 0 ? preferred : portable_backend.arithmetic(bits);
}

Modulus::Modulus(LimbView value, std::size_t bits, Secrecy secrecy, const Backend& backend)
    : bits_(bits), arithmetic_(arithmetic_for(bits, backend)) {
    const std::size_t r_bits = arithmetic_.digits * arithmetic_.digit_bits;
    constants_ = Numbers(1, limbs() + 1 + limbs_for(2 * r_bits + 1), secrecy);
    const LimbSpan all = constants_[0];
    std::copy_n(value.begin(), limbs(), all.begin());
    all[limbs()] = 0 - limb_inverse(value[0]);

    const LimbSpan r_squared = all.subspan(limbs() + 1);
    set_bit(r_squared, 2 * r_bits);
    reduce(r_squared, this->value());
}

}  // namespace fsig::detail
