#pragma once

#include <string>
#include <vector>

#include "fsig/fsig.hpp"

/// The schemes that shared libraries add, with --load.
namespace bench {

/// Loads a library, and calls its `fsig_register_schemes`. Errors: `invalid_argument`.
void load_schemes(const std::string& file);

/// The loaded schemes that take no arguments, and so can be measured without being named.
[[nodiscard]] std::vector<std::string> loaded_schemes();

/// Whether a scheme was loaded, or has such a part. The fsig command does not know it then.
[[nodiscard]] bool has_loaded_part(const std::string& name);

}  // namespace bench
