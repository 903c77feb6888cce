#pragma once

#include "schemes/hw/scheme.hpp"

namespace fsig::detail {

/// The scheme of HW 6.1, secure in the random oracle model.
[[nodiscard]] SchemePtr make_hw_ro(HwSetting setting);

}  // namespace fsig::detail
