#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fsig/signature.hpp"

/// Signatures as they are stored in git's commits and tags. Git accepts a signature only between
/// BEGIN and END lines that it knows, so these use the lines of an X.509 signature.
namespace fsig::git {

/// The namespace of every signature on a commit or a tag.
inline constexpr std::string_view name_space = "git";

[[nodiscard]] FSIG_API std::string to_text(const Signature& signature);

/// Accepts only the exact text that `to_text` gives. If it accepted variations, anyone could turn
/// one signed commit into many with different hashes.
///
/// Returns nothing for a signature that is not fsig's, such as a real X.509 signature.
/// Errors: `malformed`, `unsupported`, `too_large`.
[[nodiscard]] FSIG_API std::optional<Signature> parse_signature(std::string_view text);

}  // namespace fsig::git
