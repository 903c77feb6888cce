#pragma once

#include <initializer_list>
#include <string_view>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Fills `out` with secret numbers below the public `bound`, drawn in turn from `kdf(label,
/// inputs)`. They are uniform except for a negligible bias. Each must be as wide as `bound`, whose
/// top limb must not be zero.
void derive_residues(std::span<const LimbSpan> out, LimbView bound, std::string_view label,
                     std::initializer_list<ByteView> inputs);

}  // namespace fsig::detail
