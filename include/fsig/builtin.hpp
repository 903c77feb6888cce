#pragma once

#include <array>
#include <optional>

#include "fsig/proof.hpp"

/// Parameters that are compiled into the library, so that an HW key needs no setup.
///
/// Their modulus is RSA Laboratories' RSA-2048 challenge number, and everything else in them
/// follows from it by hashing, so they have no organiser to trust. They give about 112 bits of
/// security. No later release changes them.
///
/// Warning: whoever factors that number, or kept its factors, can forge for every key made from
///          them, in every period. docs/security.md has the details.
namespace fsig {

/// Each has two periods fewer than this, as every setup does.
inline constexpr std::array builtin_periods{PeriodCount{1 << 16}, PeriodCount{1 << 20},
                                            PeriodCount{1 << 24}};

/// The smallest that has at least `setup_periods(wanted)` periods.
/// Errors: `invalid_argument` if none is that long.
[[nodiscard]] FSIG_API Parameters builtin_parameters(PeriodCount wanted = SetupOptions{}.periods);

/// Whether these are built-in parameters, to the last byte.
[[nodiscard]] FSIG_API bool is_builtin(const Parameters& parameters);

/// Whether a key has the N, K and sizes of built-in parameters.
[[nodiscard]] FSIG_API bool is_builtin(const Domain& domain);

/// The proof of built-in parameters, for `audit_with_proof`. Nothing for any others.
[[nodiscard]] FSIG_API std::optional<SetupProof> builtin_proof(const Parameters& parameters);

}  // namespace fsig
