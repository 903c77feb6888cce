#pragma once

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// `backend`'s arithmetic for a modulus of this size, or the portable back end's if `backend`
/// declines the size.
[[nodiscard]] Arithmetic arithmetic_for(std::size_t bits, const Backend& backend);

/// An odd modulus, public or secret, made ready for one back end: by default, the current one.
///
/// A *residue* is a number below the modulus, `limbs()` wide and not in Montgomery form.
class Modulus {
public:
    /// `value` is odd and has exactly `bits` bits.
    Modulus(LimbView value, std::size_t bits, Secrecy secrecy)
        : Modulus(value, bits, secrecy, current_backend()) {}
    Modulus(LimbView value, std::size_t bits, Secrecy secrecy, const Backend& backend);

    [[nodiscard]] std::size_t bits() const { return bits_; }
    [[nodiscard]] std::size_t bytes() const { return bytes_for(bits_); }
    [[nodiscard]] std::size_t limbs() const { return limbs_for(bits_); }
    [[nodiscard]] LimbView value() const { return constants_[0].first(limbs()); }

    [[nodiscard]] Numbers residues(std::size_t count, Secrecy secrecy) const {
        return {count, limbs(), secrecy};
    }

    [[nodiscard]] const Arithmetic& arithmetic() const { return arithmetic_; }
    /// -1/n mod 2^64.
    [[nodiscard]] Limb inverse() const { return constants_[0][limbs()]; }
    [[nodiscard]] LimbView r_squared() const { return constants_[0].subspan(limbs() + 1, limbs()); }

private:
    std::size_t bits_;
    Arithmetic arithmetic_;
    Numbers constants_;  // n, its inverse, R^2 mod n
};

}  // namespace fsig::detail
