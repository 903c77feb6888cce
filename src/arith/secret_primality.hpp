#pragma once

#include "src/arith/lanes.hpp"

namespace fsig::detail {

/// Miller and Rabin's test for secret numbers of exactly `bits` bits that are 3 mod 4. A number
/// that passes is handled in constant time, except for the leak described at `reduce` in limbs.hpp.
class SecretPrimality {
public:
    explicit SecretPrimality(std::size_t bits)
        : bits_(bits), lanes_(arithmetic_for(bits, backend_).wide->lanes) {}

    [[nodiscard]] std::size_t lanes() const { return lanes_; }

    /// Tests up to `lanes()` numbers at once, to base 2.
    [[nodiscard]] PerLane<bool> pass_base_2(std::span<const LimbView> numbers) const;

    [[nodiscard]] bool passes_random_bases(LimbView n, std::size_t rounds) const;

private:
    const Backend& backend_ = current_backend();
    std::size_t bits_;
    std::size_t lanes_;
};

}  // namespace fsig::detail
