#pragma once

#include <fmt/format.h>

#include <string>

namespace fsig::detail {

[[nodiscard]] std::string formatted_from(fmt::string_view format, fmt::format_args args);

template <class Format>
[[nodiscard]] fmt::string_view pattern_of(const Format& format) {
#if FMT_VERSION >= 100000
    return format.get();
#else
    return format;
#endif
}

/// `fmt::format`, with fmt's code compiled once, and not in every file that calls it.
template <class... Args>
[[nodiscard]] std::string formatted(fmt::format_string<Args...> format, Args&&... args) {
    return formatted_from(pattern_of(format), fmt::make_format_args(args...));
}

}  // namespace fsig::detail
