#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fsig/export.h"
#include "fsig/parameters.hpp"
#include "fsig/scheme.hpp"

/// Schemes by name. A name is an expression such as "hw-ro", "mmm(ed25519)" or
/// "product(hw-std(8),isum(10,ecdsa-p256))", which the API, the command and the files all spell
/// alike. docs/schemes.md lists them.
///
/// Errors: `invalid_argument` for a name that is wrong, that could be forged at its sizes, or whose
///         signatures could pass `max_signature_bytes`.
namespace fsig {

inline constexpr std::size_t max_scheme_name_bytes = 256;
inline constexpr unsigned max_scheme_name_depth = 16;
inline constexpr std::size_t max_signature_bytes = std::size_t{512} << 10;

/// A scheme with no HW scheme in it.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name);

/// Any scheme. Those of HW in it share these parameters.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Parameters& parameters);

/// A scheme that can verify and use keys, but fails when it has to make a key of an HW scheme.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Domain& domain);

/// When a scheme's keys need the whole parameters.
enum class ParameterUse { never, at_keygen, for_life };

[[nodiscard]] FSIG_API ParameterUse parameter_use(std::string_view name);

/// The scheme as it would be after a setup of these sizes, to ask its name, size, weakness and
/// estimate without running one. It can't make HW keys.
[[nodiscard]] FSIG_API SchemePtr preview_scheme(std::string_view name, const Profile& profile,
                                                PeriodCount periods);

/// Makes `scheme->name()` stand for `scheme` in every name, for the life of the process. That name
/// must be new, start with a lower-case letter, and hold only those, digits and hyphens.
FSIG_API void register_scheme(SchemePtr scheme);

}  // namespace fsig
