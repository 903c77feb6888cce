#pragma once

#include "cli/terminal/json.hpp"
#include "fsig/files.hpp"

namespace cli {

/// The fields that `inspect` shows. docs/commands.md lists them.
[[nodiscard]] Json description_of(const fsig::AnyFile& content);

}  // namespace cli
