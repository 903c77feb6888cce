#pragma once

#include "fsig/scheme_name.hpp"

namespace fsig::detail {

/// The parameters from which `make_scheme` made `scheme`, or null if it used none.
[[nodiscard]] const Parameters* parameters_of(const SchemePtr& scheme);

}  // namespace fsig::detail
