#pragma once

#include "bindings/python/core/exclusive.hpp"

/// The methods that several of the module's classes share.
namespace fsig::python {

/// Shows an object's class, and the given properties or else all of them.
[[nodiscard]] inline nb::str repr_of(nb::handle self, std::vector<std::string> names) {
    if (names.empty()) {
        for (const nb::handle name : self.type().attr("__dict__"))
            if (PyObject_TypeCheck(nb::getattr(self.type(), name).ptr(), &PyProperty_Type) != 0)
                names.push_back(nb::cast<std::string>(name));
    }
    nb::list fields;
    for (const std::string& name : names) {
        const nb::object value = self.attr(name.c_str());
        fields.append(name == "fingerprint" ? nb::str("{}={}").format(name, value.attr("hex")())
                                            : nb::str("{}={!r}").format(name, value));
    }
    return nb::str("<{} {}>").format(self.type().attr("__name__"),
                                     nb::str(", ").attr("join")(fields));
}

/// A class that only reports things, through its properties.
template <class T>
nb::class_<T> record_class(nb::module_& module, const char* name, const char* doc) {
    nb::class_<T> bound(module, name, doc, nb::is_final());
    bound.def("__repr__", [](nb::handle self) { return repr_of(self, {}); });
    return bound;
}

/// An enumeration is pickled as its number.
template <class Field>
auto pickled(const Field& field) {
    return static_cast<std::conditional_t<std::is_enum_v<Field>, int, Field>>(field);
}

template <class Field>
void unpickle(Field& field, nb::handle saved) {
    field = static_cast<Field>(nb::cast<decltype(pickled(field))>(saved));
}

/// Lets a record be pickled and copied, as a tuple of these fields.
template <class T, class... Fields>
nb::class_<T> with_pickling(nb::class_<T> bound, Fields... fields) {
    using State = Hinted<"tuple[object, ...]">;
    bound.def("__getstate__", [=](const T& self) {
        return nb::borrow<State>(nb::make_tuple<nb::rv_policy::copy>(pickled(self.*fields)...));
    });
    bound.def("__setstate__", [=](T& self, const State& state) {
        T value{};
        std::size_t at = 0;
        (unpickle(value.*fields, state[at++]), ...);
        new (&self) T(std::move(value));
    });
    return bound;
}

/// A class of public objects that have a file format. They can be compared, hashed and pickled.
template <class T, T (*Parse)(std::string_view), T (*Read)(const Path&)>
nb::class_<T> file_class(nb::module_& module, const char* name,
                         const std::vector<std::string>& shown, const char* doc) {
    nb::class_<T> bound(module, name, doc, nb::is_final());
    bound.def_static("read", file_reader(Read), "path"_a, "Reads one from a file.")
        .def_static(
            "parse",
            [](const Hinted<"str | bytes">& text) {
                if (!nb::isinstance<nb::str>(text)) return Parse(text_of(Buffer(text).view()));
                return Parse(text_of(Buffer(text.attr("encode")("utf-8", "replace")).view()));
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

/// Returns an object's secret state, in a form that the caller can overwrite.
template <class T>
nb::bytearray saved_secret(Exclusive<T>& self) {
    const SecretBuffer secret = self.use(&T::save);
    return nb::bytearray(secret.data(), secret.size());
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
