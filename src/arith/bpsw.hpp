#pragma once

#include <cstdint>
#include <vector>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// The two halves of the Baillie-PSW primality test, on batches of public numbers. The numbers must
/// be odd, above 5, of exactly `bits` bits, and packed one after another in whole limbs. Each
/// answer is 1 for a pass.
class Bpsw {
public:
    /// Uses the current back end. `bits` must be at most `max_tested_bits`.
    explicit Bpsw(unsigned bits);

    /// Testing this many numbers takes little longer than testing one.
    [[nodiscard]] std::size_t batch() const { return many_.batch; }

    /// Miller and Rabin's test to base 2.
    [[nodiscard]] std::vector<std::uint8_t> strong_base_2_var(LimbView numbers) const;

    /// The extra strong Lucas test, with Baillie's parameters: Q = 1, and the least P from 3 up
    /// for which the Jacobi symbol of P^2 - 4 is -1.
    [[nodiscard]] std::vector<std::uint8_t> lucas_var(LimbView numbers) const;

private:
    [[nodiscard]] const PrimeTests& tests_for(std::size_t count) const {
        return count <= few_.batch ? few_ : many_;
    }

    unsigned bits_;
    PrimeTests many_;
    PrimeTests few_;
};

}  // namespace fsig::detail
