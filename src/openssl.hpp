#pragma once

#include <openssl/err.h>

#include <memory>
#include <string_view>

#include "src/fail.hpp"

namespace fsig::detail {

template <auto Free>
struct FreeWith {
    void operator()(auto* object) const { Free(object); }
};

/// Owns an object of a C library.
template <class T, auto Free>
using Owned = std::unique_ptr<T, FreeWith<Free>>;

inline void check_openssl(bool succeeded, std::string_view what) {
    if (succeeded) return;
    const char* reason = ERR_reason_error_string(ERR_get_error());
    ERR_clear_error();
    fail(Errc::internal, "OpenSSL failed at {}: {}", what,
         reason != nullptr ? reason : "no reason given");
}

/// Discards the OpenSSL errors that are raised in one scope. Use it where a failure is a normal
/// answer, such as an invalid signature, and must not stay in the program's OpenSSL error queue.
class ForgetErrors {
public:
    ForgetErrors() { ERR_set_mark(); }
    ForgetErrors(const ForgetErrors&) = delete;
    ForgetErrors& operator=(const ForgetErrors&) = delete;
    ~ForgetErrors() { ERR_pop_to_mark(); }
};

}  // namespace fsig::detail
