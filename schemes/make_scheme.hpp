#pragma once

#include "schemes/registry.hpp"

namespace fsig::detail {

struct BuiltScheme {
    SchemePtr scheme;
    ParameterUse use;
};

/// `make_scheme`, with the words of a given registry. Errors: `invalid_argument`.
[[nodiscard]] BuiltScheme build_scheme(std::string_view name, const std::optional<HwSetting>& hw);

/// The parameters from which `make_scheme` made `scheme`, or null if it used none.
[[nodiscard]] const Parameters* parameters_of(const SchemePtr& scheme);

}  // namespace fsig::detail
