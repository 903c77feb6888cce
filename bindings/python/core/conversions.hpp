#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/chrono.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "fsig/fsig.hpp"

/// How Python's values become the library's, and the other way round.
namespace fsig::python {

namespace nb = nanobind;
using namespace nb::literals;
using Path = std::filesystem::path;

template <std::size_t Size>
struct TypeHint {
    // NOLINTNEXTLINE(modernize-avoid-c-arrays): it is made from a string literal
    constexpr TypeHint(const char (&hint)[Size]) { std::copy_n(hint, Size, text); }
    char text[Size]{};  // NOLINT(modernize-avoid-c-arrays)
};

/// Any object, which the type stubs show as `Hint`. A function below converts it. Unlike one of
/// nanobind's casters, such a function can say what is wrong with a value.
template <TypeHint Hint>
struct Hinted : nb::object {
    using nb::object::object;
    static constexpr auto Name = nb::detail::const_name(Hint.text);
};

using Integer = Hinted<"int">;
using BytesLike = Hinted<"bytes | bytearray | memoryview">;
using DateTime = Hinted<"datetime.datetime">;
using PeriodOrTime = Hinted<"int | datetime.datetime">;
using Seconds = std::chrono::duration<double>;

/// One `T`, any iterable of them, or None for none.
template <class T>
struct OneOrMany : nb::object {
    using nb::object::object;
    static constexpr auto Name = nb::detail::make_caster<T>::Name + nb::detail::const_name(" | ") +
                                 nb::detail::make_caster<nb::typed<nb::iterable, T>>::Name;
};

/// The bytes of a Python object, not copied. Make and destroy it while holding the GIL.
class Buffer {
public:
    explicit Buffer(nb::handle object);
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    ~Buffer() { PyBuffer_Release(&buffer_); }

    [[nodiscard]] ByteView view() const {
        return {static_cast<const std::uint8_t*>(buffer_.buf),
                static_cast<std::size_t>(buffer_.len)};
    }

private:
    Py_buffer buffer_{};
};

/// In these, `name` is the argument's name, for an error's message.
[[nodiscard]] std::uint64_t count_of(nb::handle number, const char* name);
[[nodiscard]] unsigned small_count_of(nb::handle number, const char* name);
[[nodiscard]] Period period_of(nb::handle number, const char* name = "period");
[[nodiscard]] Time time_of(nb::handle time, const char* name);
[[nodiscard]] Moment moment_of(nb::handle moment, const char* name);
[[nodiscard]] std::chrono::milliseconds milliseconds_of(Seconds length, const char* name);
[[nodiscard]] Duration whole_seconds_of(Seconds length, const char* name);
[[nodiscard]] Digest digest_of(ByteView bytes, const char* name);

/// These convert between integers of any size and big-endian bytes.
[[nodiscard]] nb::bytes big_endian_of(nb::handle number, const char* name);
[[nodiscard]] Bytes public_bytes_of(nb::handle number, const char* name);
[[nodiscard]] Integer integer_of(ByteView big_endian);

}  // namespace fsig::python

namespace nanobind::detail {

/// The library's text may hold any bytes. Those that are not UTF-8 become lone surrogates, as they
/// do in the names of files, and turn back into the same bytes.
template <>
struct type_caster<std::string> {
    NB_TYPE_CASTER(std::string, const_name("str"))

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept {
        const auto encoded =
            steal<bytes>(PyUnicode_AsEncodedString(source.ptr(), "utf-8", "surrogateescape"));
        if (encoded.is_valid()) value.assign(encoded.c_str(), encoded.size());
        PyErr_Clear();
        return encoded.is_valid();
    }
    static handle from_cpp(std::string_view text, rv_policy /*policy*/,
                           cleanup_list* /*list*/) noexcept {
        // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the size is given
        return PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "surrogateescape");
    }
};

/// An argument is copied, so that no other thread can change it while the GIL is released. Signing
/// a message that changes meanwhile could reveal the key.
template <>
struct type_caster<fsig::Bytes> {
    NB_TYPE_CASTER(fsig::Bytes, io_name("bytes | bytearray | memoryview", "bytes"))

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept try {
        const fsig::python::Buffer buffer(source);
        value.assign(buffer.view().begin(), buffer.view().end());
        return true;
    } catch (const std::exception&) {
        return false;
    }
    static handle from_cpp(fsig::ByteView view, rv_policy /*policy*/,
                           cleanup_list* /*list*/) noexcept {
        return PyBytes_FromStringAndSize(reinterpret_cast<const char*>(view.data()),
                                         std::ssize(view));
    }
};

/// nanobind's own caster takes a timedelta or a float, but not an int.
template <>
struct type_caster<fsig::python::Seconds> {
    NB_TYPE_CASTER(fsig::python::Seconds, const_name("datetime.timedelta | float"))

    bool from_python(handle source, std::uint32_t flags, cleanup_list* list) noexcept {
        duration_caster<Value> others;
        std::int64_t count = 0;
        const bool is_int = PyLong_CheckExact(source.ptr()) && try_cast(source, count);
        if (!is_int && !others.from_python(source, flags, list)) return false;
        value = is_int ? Value(count) : others.value;
        return true;
    }
};

/// The stubs of nanobind's own caster would not pass `mypy --strict`.
template <>
struct type_caster<fsig::python::Path> {
    NB_TYPE_CASTER(fsig::python::Path, io_name("str | os.PathLike[str]", "pathlib.Path"))

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept {
        // Elsewhere, bytes are data and not a name.
        PyObject* encoded = nullptr;
        if (!PyBytes_Check(source.ptr()) &&
            PyUnicode_FSConverter(source.ptr(), static_cast<void*>(&encoded)) != 0)
            value = steal<bytes>(encoded).c_str();
        PyErr_Clear();
        return encoded != nullptr;
    }
    static handle from_cpp(const Value& path, rv_policy /*policy*/, cleanup_list* /*list*/) noexcept
        try {
        return module_::import_("pathlib")
            .attr("Path")(steal(PyUnicode_DecodeFSDefault(path.c_str())))
            .release();
    } catch (python_error& error) {
        error.restore();
        return {};
    }
};

// The types below are results. They come back from Python only in a pickle.

template <>
struct type_caster<fsig::Digest> {
    NB_TYPE_CASTER(fsig::Digest, const_name("bytes"))

    static handle from_cpp(const Value& digest, rv_policy policy, cleanup_list* list) noexcept {
        return type_caster<fsig::Bytes>::from_cpp(digest, policy, list);
    }
};

template <class T>
    requires std::same_as<T, fsig::Period> || std::same_as<T, fsig::PeriodCount>
struct type_caster<T> {
    NB_TYPE_CASTER(T, const_name("int"))

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept {
        return try_cast(source, value.value);
    }
    static handle from_cpp(Value number, rv_policy /*policy*/, cleanup_list* /*list*/) noexcept {
        return PyLong_FromUnsignedLongLong(number.value);
    }
};

/// nanobind's own caster would give a local time with no zone.
template <>
struct type_caster<fsig::Time> {
    NB_TYPE_CASTER(fsig::Time, const_name("datetime.datetime"))

    bool from_python(handle source, std::uint32_t /*flags*/, cleanup_list* /*list*/) noexcept try {
        value = fsig::python::time_of(source, "time");
        return true;
    } catch (const std::exception&) {
        return false;
    }
    static handle from_cpp(Value time, rv_policy /*policy*/, cleanup_list* /*list*/) noexcept try {
        const module_ datetime = module_::import_("datetime");
        return datetime.attr("datetime")
            .attr("fromtimestamp")(time.time_since_epoch().count(), datetime.attr("UTC"))
            .release();
    } catch (python_error& error) {
        error.restore();
        return {};
    }
};

}  // namespace nanobind::detail
