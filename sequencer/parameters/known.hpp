#pragma once

#include "fsig/parameters.hpp"

/// Which parameters this user has made or audited. Such parameters need no further check before
/// they make a key.
namespace fsig::detail {

/// Notes that `parameters` are right. The note lasts as long as they or any copy of them does, and
/// with `lasting` it also goes into the state folder.
void note_as_right(const Parameters& parameters, bool lasting = true);

[[nodiscard]] bool is_known_to_be_right(const Parameters& parameters);

}  // namespace fsig::detail
