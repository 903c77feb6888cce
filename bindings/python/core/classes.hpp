#pragma once

#include "bindings/python/core/exclusive.hpp"

/// The methods that several of the module's classes share.
namespace fsig::python {

/// Shows an object's class, and the given properties or else all of them.
[[nodiscard]] nb::str repr_of(nb::handle self, std::vector<std::string> names);

/// A class that only reports things, through its properties.
template <class T>
nb::class_<T> record_class(nb::module_& module, const char* name, const char* doc) {
    nb::class_<T> bound(module, name, doc, nb::is_final());
    bound.def("__repr__", [](nb::handle self) { return repr_of(self, {}); });
    return bound;
}

/// An enumeration is pickled as its number.
template <class Field>
using Pickled = std::conditional_t<std::is_enum_v<Field>, int, Field>;

template <class Field>
void unpickle(Field& field, nb::handle saved) {
    field = static_cast<Field>(nb::cast<Pickled<Field>>(saved));
}

/// Lets a record be pickled and copied, as a tuple of these fields.
template <class T, class... Fields>
nb::class_<T> with_pickling(nb::class_<T> bound, Fields... fields) {
    bound.def(
        "__getstate__", [=](const T& self) -> Hinted<"tuple[object, ...]"> {
            return {nb::make_tuple<nb::rv_policy::copy>(
                static_cast<Pickled<std::remove_cvref_t<decltype(self.*fields)>>>(self.*
                                                                                  fields)...)};
        });
    bound.def("__setstate__", [=](T& self, const Hinted<"tuple[object, ...]">& state) {
        T value{};
        std::size_t at = 0;
        (unpickle(value.*fields, state.object[at++]), ...);
        new (&self) T(std::move(value));
    });
    return bound;
}

/// A class of public objects that have a file format. They can be compared, hashed and pickled.
template <class T, T (*Parse)(std::string_view), T (*Read)(const Path&)>
nb::class_<T> file_class(nb::module_& module, const char* name,
                         const std::vector<std::string>& shown, const char* doc) {
    nb::class_<T> bound(module, name, doc, nb::is_final());
    bound
        .def_static(
            "read", [](const Path& path) { return without_gil({}, [&] { return Read(path); }); },
            "path"_a, "Reads one from a file.")
        .def_static(
            "parse",
            [](const Hinted<"str | bytes">& text) {
                const bool is_text = nb::isinstance<nb::str>(text.object);
                const Buffer bytes(is_text ? text.object.attr("encode")("utf-8", "replace")
                                           : text.object);
                return Parse(text_of(bytes.view()));
            },
            "text"_a, "Parses the contents of a file, which may have other text around them.")
        .def(
            "write",
            [](const T& self, const Path& path, bool overwrite) {
                without_gil({}, [&] { write_file(path, to_text(self), Overwrite{overwrite}); });
            },
            "path"_a, nb::kw_only(), "overwrite"_a = false,
            "Writes its file, atomically and durably.")
        .def(
            "to_text", [](const T& self) { return to_text(self); },
            "Returns the contents of its file.")
        .def(
            "__eq__",
            [](const T& self, nb::handle other) {
                return nb::isinstance<T>(other) &&
                       to_text(self) == to_text(nb::cast<const T&>(other));
            },
            "other"_a.none())
        .def("__hash__", [](const T& self) { return std::hash<std::string>()(to_text(self)); })
        .def("__getstate__", [](const T& self) { return to_text(self); })
        .def("__setstate__", [](T& self, const std::string& text) { new (&self) T(Parse(text)); })
        .def("__repr__", [shown](nb::handle self) { return repr_of(self, shown); });
    return bound;
}

template <class T>
void forbid_copies(nb::class_<T>& bound) {
    bound.def("__reduce__", [](nb::handle self) -> nb::str {
        nb::raise_type_error("a %s cannot be pickled or copied", nb::inst_name(self).c_str());
    });
}

/// A class that holds a secret, a lock or a connection until `close` is called on it.
template <class T, class Close>
nb::class_<T> closable_class(nb::module_& module, const char* name, const char* doc, Close close,
                             const char* close_doc) {
    nb::class_<T> bound(module, name, doc, nb::is_final());
    bound.def("close", close, close_doc)
        .def(
            "__enter__", [](T& self) -> T& { return self; }, nb::rv_policy::none)
        .def(
            "__exit__", [close](T& self, const nb::args&) { std::invoke(close, self); },
            nb::sig("def __exit__(self, *exception: object) -> None"));
    forbid_copies(bound);
    return bound;
}

}  // namespace fsig::python
