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
/// Makes the exception for a verdict or a log's status: "after-cutoff" gives an AfterCutoff.
[[nodiscard]] nb::object exception_for(std::string_view verdict, const std::string& message);
[[noreturn]] void raise(const nb::object& exception);
/// `failures` maps positions or paths in a batch of `count` items to their exceptions.
void raise_if_any(const nb::dict& failures, std::size_t count);

/// Gives a RuntimeWarning, if there is a warning.
void warn_of(const std::optional<std::string>& warning);

/// These never quote the value, which may be a secret in the wrong place.
[[noreturn]] void wrong_type(const char* name, const char* wanted, nb::handle given);
[[noreturn]] void wrong_value(const char* name, const char* fault);

/// Makes every `Error` that reaches Python an exception of the class for its code.
void translate_errors();

}  // namespace fsig::python
