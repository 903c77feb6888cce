#include "bindings/python/core/conversions.hpp"

#include <cmath>

#include "bindings/python/core/errors.hpp"

namespace fsig::python {
namespace {

nb::int_ natural_number(nb::handle number, const char* name) {
    if (PyIndex_Check(number.ptr()) == 0 || PyBool_Check(number.ptr()))
        wrong_type(name, "an int", number);
    nb::int_ value(number);
    if (value < nb::int_(0)) wrong_value(name, "is negative");
    return value;
}

template <class T>
T fitted(nb::handle number, const char* name) {
    T value = 0;
    if (!nb::try_cast(natural_number(number, name), value)) wrong_value(name, "is too large");
    return value;
}

}  // namespace

Buffer::Buffer(nb::handle object) {
    if (PyObject_GetBuffer(object.ptr(), &buffer_, PyBUF_SIMPLE) == 0) return;
    PyErr_Clear();
    nb::raise_type_error("expected contiguous bytes, not this %s", nb::inst_name(object).c_str());
}

std::uint64_t count_of(nb::handle number, const char* name) {
    return fitted<std::uint64_t>(number, name);
}

unsigned small_count_of(nb::handle number, const char* name) {
    return fitted<unsigned>(number, name);
}

Period period_of(nb::handle number, const char* name) {
    return Period{count_of(number, name)};
}

Time time_of(nb::handle time, const char* name) {
    if (!nb::isinstance(time, nb::module_::import_("datetime").attr("datetime")))
        wrong_type(name, "a datetime", time);
    if (time.attr("utcoffset")().is_none())
        wrong_value(name, "has no time zone; give it one, such as datetime.UTC");
    return Time(std::chrono::floor<Duration>(Seconds(nb::cast<double>(time.attr("timestamp")()))));
}

Moment moment_of(nb::handle moment, const char* name) {
    if (PyIndex_Check(moment.ptr()) != 0) return period_of(moment, name);
    if (!nb::hasattr(moment, "utcoffset"))
        wrong_type(name, "a period (an int) or a datetime", moment);
    return time_of(moment, name);
}

std::chrono::milliseconds milliseconds_of(Seconds length, const char* name) {
    if (std::isnan(length.count()) || length.count() < 0 || length > max_duration)
        wrong_value(name, "is negative, or more than 100 years");
    return std::chrono::round<std::chrono::milliseconds>(length);
}

Duration whole_seconds_of(Seconds length, const char* name) {
    const auto whole = std::chrono::floor<Duration>(milliseconds_of(length, name));
    if (whole != length) wrong_value(name, "is not a whole number of seconds");
    return whole;
}

Digest digest_of(ByteView bytes, const char* name) {
    Digest digest{};
    if (bytes.size() != digest.size()) wrong_value(name, "does not have 32 bytes");
    std::ranges::copy(bytes, digest.begin());
    return digest;
}

nb::bytes big_endian_of(nb::handle number, const char* name) {
    const nb::int_ value = natural_number(number, name);
    const auto bits = nb::cast<std::size_t>(value.attr("bit_length")());
    return nb::bytes(value.attr("to_bytes")(std::max<std::size_t>((bits + 7) / 8, 1)));
}

Bytes public_bytes_of(nb::handle number, const char* name) {
    return nb::cast<Bytes>(big_endian_of(number, name));
}

Integer integer_of(ByteView big_endian) {
    const nb::bytes bytes(big_endian.data(), big_endian.size());
    return nb::borrow<Integer>(
        nb::handle(reinterpret_cast<PyObject*>(&PyLong_Type)).attr("from_bytes")(bytes));
}

}  // namespace fsig::python
