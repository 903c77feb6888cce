#pragma once

#include <fmt/core.h>

#include <utility>

#include "fsig/error.hpp"

namespace fsig::detail {

template <class... Args>
[[noreturn]] void fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

/// Runs `action` on values from a file, and blames the file where it would blame its caller.
template <class Action>
auto as_malformed(Action action) {
    try {
        return action();
    } catch (const Error& error) {
        if (error.code() != Errc::invalid_argument) throw;
        throw Error(Errc::malformed, error.what());
    }
}

}  // namespace fsig::detail
