#pragma once

#include "schemes/hw/common.hpp"

namespace fsig::detail {

inline constexpr std::uint64_t default_hw_std_chunks = 8;

/// The scheme of HW 7.1, secure in the standard model, with messages cut into `k` chunks.
/// Errors: `invalid_argument` for a k with which signatures could be forged.
[[nodiscard]] SchemePtr make_hw_std(HwSetting setting, std::uint64_t k);

/// Errors: as above.
[[nodiscard]] std::optional<std::string> hw_std_weakness(const Profile& profile,
                                                         PeriodCount periods, std::uint64_t k);

}  // namespace fsig::detail
