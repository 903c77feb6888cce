#include <cmath>

#include "schemes/hw/scheme.hpp"
#include "sequencer/engine/plan.hpp"

// How long an HW key takes to make and to move, and how large it gets. Only progress reports and
// limits depend on these figures.
namespace fsig::detail {

Scheme::Estimate HwScheme::estimate() const {
    // A long power for each level, which takes about 4 ms at 3072 bits; components share squarings.
    const double power = 4e-3 * std::pow(static_cast<double>(modulus().bits()) / 3072, 3);
    return {power * domain().inputs->levels * (0.7 + 0.3 * static_cast<double>(len_)),
            static_cast<double>(signature_bytes({}))};
}

double HwScheme::largest_secret_bytes() const {
    // The state holds the root and up to two tuples for each level, but one level always has at
    // most one tuple.
    return 2.0 * domain().inputs->levels * static_cast<double>(public_key_bytes());
}

double HwScheme::move_seconds(Period from, Period to) const {
    // A short power takes about 0.13 ms at 3072 bits.
    const double power = 1.3e-4 * std::pow(static_cast<double>(modulus().bits()) / 3072, 2);
    const double length = std::max(1.0, domain().profile.prime_bits / 128.0);
    // Finding a prime matters only if it is long. At 1025 bits it takes about 20 ms.
    const double search = 5e-6 * (std::pow(length, 4) - 1);
    const unsigned levels = domain().inputs->levels;
    const Plan plan(covers_at(levels, from.value + 1), covers_at(levels, to.value + 1));
    return (search + power * length * static_cast<double>(len_)) * static_cast<double>(plan.cost());
}

}  // namespace fsig::detail
