#pragma once

#include <type_traits>

#include "fsig/error.hpp"
#include "src/format.hpp"
#include "src/messages.hpp"

namespace fsig::detail {

/// A `const char*` stays as it is, because it is our own text, or a message that has been through
/// `fail` already.
template <class Arg>
[[nodiscard]] decltype(auto) safe_to_quote(const Arg& arg) {
    if constexpr (std::is_same_v<Arg, std::string> || std::is_same_v<Arg, std::string_view>) {
        return quotable(arg);
    } else {
        return arg;
    }
}

/// Throws an `Error` with a formatted message. Every error that quotes a caller's text must be
/// thrown here, since that text may be a key.
template <class... Args>
[[noreturn]] void fail(Errc code, fmt::format_string<Args...> format, Args&&... args) {
    const auto message = [&](const auto&... safe) {
        return formatted_from(pattern_of(format), fmt::make_format_args(safe...));
    };
    throw Error(code, message(safe_to_quote(args)...));
}

/// Runs `action` on values that were read from a file, and turns `invalid_argument` into
/// `malformed`, since a bad value is then the file's fault and not the caller's.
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
