#pragma once

#include <span>

#include "fsig/progress.hpp"
#include "src/arith/lanes.hpp"

/// Powers with **secret exponents**, below 2^`exponent_bits`. Timing and addresses depend on that
/// bound and on the other sizes, never on a value.
namespace fsig::detail {

/// results[l] = bases[l]^exponents[l], in each lane of `lanes` and under that lane's modulus.
void secret_powers(Lanes& lanes, const PerLane<LimbSpan>& results, const PerLane<LimbView>& bases,
                   const PerLane<LimbView>& exponents, std::size_t exponent_bits);

/// The same where every base is 2, which is faster.
void secret_powers_of_two(Lanes& lanes, const PerLane<LimbSpan>& results,
                          const PerLane<LimbView>& exponents, std::size_t exponent_bits);

/// results[i] = bases[i]^exponents[i], spread over all lanes and the available threads.
void secret_powers(const Modulus& modulus, std::span<const LimbSpan> results,
                   std::span<const LimbView> bases, std::span<const LimbView> exponents,
                   std::size_t exponent_bits);

/// results[i * exponents.size() + j] = bases[i]^exponents[j]. The exponents share each base's
/// squarings, which are kept in secret memory if `base_secrecy` is `secret`.
void secret_power_grid(const Modulus& modulus, std::span<const LimbSpan> results,
                       std::span<const LimbView> bases, Secrecy base_secrecy,
                       std::span<const LimbView> exponents, std::size_t exponent_bits,
                       const Progress& progress = {});

}  // namespace fsig::detail
