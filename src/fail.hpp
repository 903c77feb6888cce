#pragma once

#include <fmt/core.h>

#include <utility>

#include "fsig/error.hpp"

namespace fsig::detail {

template <class... Args>
[[noreturn]] void fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    throw Error(code, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace fsig::detail
