#include "bindings/python/core/errors.hpp"

#include <fmt/format.h>

namespace fsig::python {
namespace {

/// In the order of `Errc`.
constexpr std::array error_classes{
    "InvalidArgument", "Malformed",  "Unsupported",   "TooLarge",        "Weak",
    "StorageError",    "Exists",     "KeySpent",      "PeriodPassed",    "OutOfRange",
    "TooFar",          "KeyLocked",  "KeyMismatch",   "WrongPassphrase", "WrongUse",
    "ClockBehind",     "RolledBack", "BadRevocation", "Unsound",         "InternalError",
    "Unaudited",       "BadKeyring"};
static_assert(error_classes.size() == static_cast<std::size_t>(Errc::bad_keyring));

}  // namespace

nb::object exception_named(const char* name, const std::string& message) {
    return nb::module_::import_("fsig.exceptions").attr(name)(message);
}

nb::object exception_for(const Error& error) {
    if (const auto* named = dynamic_cast<const NamedError*>(&error))
        return exception_named(named->class_name, error.what());
    return exception_named(error_classes.at(static_cast<std::size_t>(error.code()) - 1),
                           error.what());
}

nb::object exception_for(std::string_view verdict, const std::string& message) {
    if (verdict == name_of(Verdict::invalid)) return exception_named("InvalidSignature", message);
    const nb::str name(verdict.data(), verdict.size());
    return exception_named(nb::str(name.attr("title")().attr("replace")("-", "")).c_str(), message);
}

void raise(const nb::object& exception) {
    PyErr_SetObject(exception.type().ptr(), exception.ptr());
    throw nb::python_error();
}

void raise_if_any(const nb::dict& failures, std::size_t count) {
    if (failures.empty()) return;
    const auto [position, first] = *failures.begin();
    const nb::object exception = exception_named(
        "BatchFailed", fmt::format("{} of {} failed; the first is {}: {}", failures.size(), count,
                                   nb::str(position).c_str(), nb::str(first).c_str()));
    exception.attr("failures") = failures;
    raise(exception);
}

void warn_of(const std::optional<std::string>& warning) {
    if (!warning) return;
    nb::module_::import_("warnings")
        .attr("warn")(nb::str(exception_named("Error", *warning)),
                      nb::handle(PyExc_RuntimeWarning));
}

void wrong_type(const char* name, const char* wanted, nb::handle given) {
    nb::raise_type_error("`%s` must be %s, not %s", name, wanted, nb::inst_name(given).c_str());
}

void wrong_value(const char* name, const char* fault) {
    throw Error(Errc::invalid_argument, fmt::format("`{}` {}", name, fault));
}

void translate_errors() {
    nb::register_exception_translator([](const std::exception_ptr& thrown, void* /*payload*/) {
        try {
            std::rethrow_exception(thrown);
        } catch (const Error& error) {
            try {
                raise(exception_for(error));
            } catch (nb::python_error& raised) {
                raised.restore();
            }
        }
    });
}

}  // namespace fsig::python
