#pragma once

#include "src/fail.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// Runs something that concerns the contents of `path`, and puts that name before its errors.
template <class Action>
auto in_file(const Path& path, Action action) {
    try {
        return action();
    } catch (const Error& error) {
        fail(error.code(), "{}: {}", path.string(), error.what());
    }
}

}  // namespace fsig::detail
