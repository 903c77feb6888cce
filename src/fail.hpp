#pragma once

#include <fmt/format.h>

#include <type_traits>
#include <utility>

#include "fsig/error.hpp"

namespace fsig::detail {

/// A `const char*` is our own text, or a message that has been through `fail` already.
template <class Arg>
[[nodiscard]] bool would_expose(const Arg& arg) {
    if constexpr (std::is_same_v<Arg, std::string> || std::is_same_v<Arg, std::string_view>) {
        return looks_like_key_material(arg);
    }
    return false;
}

/// Every error that quotes a caller's text must come from here, since that text may be a key.
template <class... Args>
[[noreturn]] void fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    if ((would_expose(args) || ...)) throw Error(code, key_given_as_argument);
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
