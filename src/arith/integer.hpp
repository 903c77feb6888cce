#pragma once

#include <gmpxx.h>

#include <algorithm>

#include "fsig/bytes.hpp"
#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// A public integer. GMP neither hides nor wipes it, so it never holds a secret.
using PublicInteger = mpz_class;

/// A view of the magnitude, with no leading zero limbs.
[[nodiscard]] inline LimbView limbs_of(const PublicInteger& value) {
    return {mpz_limbs_read(value.get_mpz_t()), mpz_size(value.get_mpz_t())};
}

[[nodiscard]] inline PublicInteger integer_from_var(LimbView limbs) {
    mpz_t view;
    return PublicInteger(mpz_roinit_n(view, limbs.data(), std::ssize(limbs)));
}

[[nodiscard]] inline PublicInteger integer_from_var(ByteView big_endian) {
    PublicInteger value;
    mpz_import(value.get_mpz_t(), big_endian.size(), 1, 1, 0, 0, big_endian.data());
    return value;
}

/// `out` must be wide enough.
inline void assign_var(LimbSpan out, const PublicInteger& value) {
    std::fill(std::ranges::copy(limbs_of(value), out.begin()).out, out.end(), 0);
}

/// The low `size_bytes` of a public number, big-endian.
[[nodiscard]] inline Bytes public_bytes(LimbView number, std::size_t size_bytes) {
    Bytes bytes(size_bytes);
    to_big_endian(std::span(bytes).last(std::min(size_bytes, number.size_bytes())), number);
    return bytes;
}

}  // namespace fsig::detail
