#pragma once

#include "fsig/files.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// Makes the checks of `check_output`, except that it allows a secret key to be replaced. Returns
/// whether a file is there now.
bool check_replaceable(const Path& path, Overwrite overwrite);

}  // namespace fsig::detail
