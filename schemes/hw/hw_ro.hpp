#pragma once

#include "schemes/hw/scheme.hpp"

namespace fsig::detail {

/// The scheme of section 6.1 of HW's paper, secure in the random oracle model.
[[nodiscard]] SchemePtr make_hw_ro(HwSetting setting);

}  // namespace fsig::detail
