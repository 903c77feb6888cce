#pragma once

#include <initializer_list>
#include <string_view>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Fills `out` with all but uniform secret numbers below the public `bound`, drawn in turn from
/// `kdf(label, inputs)`. They are as wide as the bound, whose top limb is not zero.
void derive_residues(std::span<const LimbSpan> out, LimbView bound, std::string_view label,
                     std::initializer_list<ByteView> inputs);

}  // namespace fsig::detail
