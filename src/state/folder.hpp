#pragma once

#include <optional>

#include "src/os/file.hpp"

/// The *state folder*, `$XDG_STATE_HOME/fsig`, holds what this user's fsig has seen on this
/// machine.
namespace fsig::detail {

/// Finds it from the environment, and touches no file.
[[nodiscard]] std::optional<Path> state_folder();

/// Makes `folder` and any that are missing above it. Returns whether a file may be made there.
[[nodiscard]] bool make_state_folder(const Path& folder);

}  // namespace fsig::detail
