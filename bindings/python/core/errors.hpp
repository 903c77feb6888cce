#pragma once

#include "bindings/python/core/conversions.hpp"

/// Raises the exceptions that fsig/exceptions.py defines.
namespace fsig::python {

/// An error whose class in Python says more than its code does.
struct NamedError : Error {
    NamedError(const char* name, Errc error_code, const std::string& message)
        : Error(error_code, message), class_name(name) {}

    const char* class_name;
};

/// Makes an exception of the class called `name`.
[[nodiscard]] nb::object exception_named(const char* name, const std::string& message);
[[nodiscard]] nb::object exception_for(const Error& error);
[[noreturn]] void raise(const nb::object& exception);
/// `failures` maps positions in a batch of `count` signatures to their exceptions.
void raise_if_any(const nb::dict& failures, std::size_t count);

/// These never quote the value, which may be a secret in the wrong place.
[[noreturn]] void wrong_type(const char* name, const char* wanted, nb::handle given);
[[noreturn]] void wrong_value(const char* name, const char* fault);

/// Makes every `Error` that reaches Python an exception of the class for its code.
void translate_errors();

}  // namespace fsig::python
