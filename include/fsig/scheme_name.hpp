#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fsig/export.hpp"
#include "fsig/parameters.hpp"
#include "fsig/scheme.hpp"

/// Schemes by name: "hw-ro", and "hw-std(k)" for a k that divides 256; "hw-std" is "hw-std(8)".
/// The API, the command and the files all spell them alike.
///
/// Errors: `invalid_argument` for a name that is wrong, or that could be forged at those sizes.
namespace fsig {

inline constexpr std::size_t max_scheme_name_bytes = 256;
inline constexpr unsigned max_scheme_name_depth = 16;

/// A scheme that can make keys, use them and verify.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Parameters& parameters);

/// A scheme that can use keys and verify, but not make keys.
[[nodiscard]] FSIG_API SchemePtr make_scheme(std::string_view name, const Domain& domain);

/// What `Scheme::weakness` would say after a setup of these sizes, without running it.
[[nodiscard]] FSIG_API std::optional<std::string> scheme_weakness(std::string_view name,
                                                                  const Profile& profile,
                                                                  PeriodCount periods);

}  // namespace fsig
