#pragma once

#include "schemes/hw/scheme.hpp"

namespace fsig::detail {

/// The scheme of section 7.1 of HW's paper, secure in the standard model, with messages cut into
/// `k` chunks.
/// Errors: `invalid_argument` for a k with which signatures could be forged.
[[nodiscard]] SchemePtr make_hw_std(HwSetting setting, std::uint64_t k);

}  // namespace fsig::detail
