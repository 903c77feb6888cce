#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "fsig/bytes.hpp"
#include "fsig/fsig.h"
#include "src/fail.hpp"

/// What stands between C and the library: every entry point runs in `guard`, and takes its
/// arguments through the checks below.
namespace fsig::capi {

/// An outcome that has no `Errc`.
struct Refusal {
    fsig_status status;
    const char* message;
};

/// Call it in a handler. It keeps the message for `fsig_message`.
[[nodiscard]] fsig_status status_of_exception() noexcept;

template <class Action>
[[nodiscard]] fsig_status guard(Action action) noexcept {
    try {
        action();
        return FSIG_OK;
    } catch (...) {
        return status_of_exception();
    }
}

template <class T>
[[nodiscard]] T* given(T* pointer, std::string_view name) {
    if (pointer == nullptr) detail::fail(Errc::invalid_argument, "`{}` is NULL", name);
    return pointer;
}

[[nodiscard]] inline ByteView view(const void* bytes, std::size_t size, std::string_view name) {
    if (size == 0) return {};
    return {static_cast<const std::uint8_t*>(given(bytes, name)), size};
}

/// The part of the caller's buffer that `needed` bytes will fill.
[[nodiscard]] std::span<std::uint8_t> room(void* buffer, std::size_t* size, std::size_t needed);
void give_text(std::string_view text, char* buffer, std::size_t* size);

/// A value behind a tag, which tells a handle from one of another type.
template <class T, std::uint32_t Tag>
struct Handle {
    static constexpr std::uint32_t own_tag = Tag;

    std::uint32_t tag;
    T value;
};

template <class H>
[[nodiscard]] auto& held(H* handle, std::string_view name) {
    if (given(handle, name)->tag != H::own_tag)
        detail::fail(Errc::invalid_argument, "`{}` is not a handle of that type", name);
    return handle->value;
}

/// An entry point that sets `*out` to a new handle for what `make` returns.
template <class H, class Make>
[[nodiscard]] fsig_status guard_new(H** out, Make make) noexcept {
    return guard([&] {
        *given(out, "out") = nullptr;
        // NOLINTNEXTLINE(bugprone-unhandled-exception-at-new): `guard` handles it
        *out = new H{{H::own_tag, make()}};
    });
}

template <class H>
void destroy(H* handle) noexcept {
    if (handle != nullptr && handle->tag == H::own_tag) delete handle;
}

}  // namespace fsig::capi
