#pragma once

#include <array>
#include <optional>

#include "fsig/proof.hpp"

/// Parameters that are compiled into the library, so that a key of a Hohenberger-Waters (HW) scheme
/// can be made without running a setup. fsig/parameters.hpp explains what parameters are.
///
/// Their RSA modulus is RSA Laboratories' RSA-2048 challenge number. Everything else in them is
/// derived from that number by hashing, so there is no organiser of a setup to trust. They give
/// about 112 bits of security. No later release changes them.
///
/// Warning: whoever factors that number, or kept its factors, can forge signatures for every key
///          made from these parameters, in every period. docs/security.md has the details.
namespace fsig {

/// The nominal sizes of the three sets of built-in parameters. Like all parameters, each set really
/// has two periods fewer: 2^16 - 2, 2^20 - 2 and 2^24 - 2.
inline constexpr std::array builtin_periods{PeriodCount{1 << 16}, PeriodCount{1 << 20},
                                            PeriodCount{1 << 24}};

/// Returns the smallest built-in parameters that have at least `setup_periods(wanted)` periods.
/// Errors: `invalid_argument` if no built-in parameters have that many.
[[nodiscard]] FSIG_API Parameters builtin_parameters(PeriodCount wanted = SetupOptions{}.periods);

/// Returns whether `parameters` are, byte for byte, one of the built-in sets.
[[nodiscard]] FSIG_API bool is_builtin(const Parameters& parameters);

/// Returns whether `domain` has the same modulus N, hash key K and sizes as one of the built-in
/// sets. Use this to ask about a key, since a public key holds only a domain.
[[nodiscard]] FSIG_API bool is_builtin(const Domain& domain);

/// Returns the setup proof of built-in parameters, to give to `audit_with_proof`. Returns `nullopt`
/// if `parameters` are not built in.
[[nodiscard]] FSIG_API std::optional<SetupProof> builtin_proof(const Parameters& parameters);

}  // namespace fsig
