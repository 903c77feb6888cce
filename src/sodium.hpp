#pragma once

#include <sodium.h>

#include "src/fail.hpp"

namespace fsig::detail {

/// Call before anything in libsodium that allocates, draws randomness or picks code by CPU.
inline void start_sodium() {
    static const bool started = sodium_init() >= 0;
    if (!started) fail(Errc::internal, "libsodium could not start");
}

}  // namespace fsig::detail
