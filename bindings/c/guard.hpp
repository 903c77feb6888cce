#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "fsig/bytes.hpp"
#include "fsig/fsig.h"
#include "src/fail.hpp"

/// The boundary between C callers and the library. Every entry point runs inside `guard`, which
/// turns exceptions into status codes, and takes its arguments through the checks below.
namespace fsig::capi {

/// Thrown for a status that has no matching `Errc`, such as FSIG_SHORT_BUFFER.
struct Refusal {
    fsig_status status;
    std::string message;
};

/// Returns the status for the exception being handled, and keeps its message for `fsig_message`.
/// Call it only inside a `catch` block.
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

/// Obeys what a callback of the caller's has returned.
inline void stop_unless_zero(int answer) {
    if (answer != 0) throw Refusal{FSIG_STOPPED, "the callback asked to stop"};
}

/// Returns `pointer`, or fails if it is NULL. `name` is the argument's name, for the message.
template <class T>
[[nodiscard]] T* given(T* pointer, std::string_view name) {
    if (pointer == nullptr) detail::fail(Errc::invalid_argument, "`{}` is NULL", name);
    return pointer;
}

[[nodiscard]] inline ByteView view(const void* bytes, std::size_t size, std::string_view name) {
    if (size == 0) return {};
    return {static_cast<const std::uint8_t*>(given(bytes, name)), size};
}

template <class T>
[[nodiscard]] std::span<T> array_of(T* first, std::size_t count, std::string_view name) {
    return {count == 0 ? first : given(first, name), count};
}

/// Returns what `convert` makes of each item of an array.
template <class T, class Convert>
[[nodiscard]] auto converted(std::span<T> items, Convert convert) {
    std::vector<decltype(convert(items.front()))> results;
    std::ranges::transform(items, std::back_inserter(results), convert);
    return results;
}

/// Sets `*size` to `needed`, and returns that many bytes of the caller's buffer. Fails with
/// FSIG_SHORT_BUFFER if `*size` was smaller.
[[nodiscard]] std::span<std::uint8_t> room(void* buffer, std::size_t* size, std::size_t needed);
void give_text(std::string_view text, char* buffer, std::size_t* size);

/// What a C handle points to: a value, and a tag that distinguishes handles of different types.
template <class T, std::uint32_t Tag>
struct Handle {
    static constexpr std::uint32_t own_tag = Tag;

    std::uint32_t tag;
    T value;
};

/// Returns the handle's value, after checking that the handle is not NULL and has the right tag.
template <class H>
[[nodiscard]] auto& held(H* handle, std::string_view name) {
    if (given(handle, name)->tag != H::own_tag)
        detail::fail(Errc::invalid_argument, "`{}` is not a handle of that type", name);
    return handle->value;
}

/// Returns a copy of the handle's value, or nothing if the handle is NULL.
template <class H>
[[nodiscard]] auto held_or_none(const H* handle, std::string_view name) {
    return handle != nullptr ? std::optional(held(handle, name)) : std::nullopt;
}

template <class H, class T>
[[nodiscard]] std::unique_ptr<H> handle_for(T value) {
    return std::make_unique<H>(H{{H::own_tag, std::move(value)}});
}

/// An entry point that sets `*out` to a new handle for what `make` returns.
template <class H, class Make>
[[nodiscard]] fsig_status guard_new(H** out, Make make) noexcept {
    return guard([&] {
        *given(out, "out") = nullptr;
        *out = handle_for<H>(make()).release();
    });
}

}  // namespace fsig::capi
