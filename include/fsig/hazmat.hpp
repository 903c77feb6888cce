#pragma once

#include "fsig/raw.hpp"

/// Hazardous calls, in which the caller supplies the randomness. They are for making test vectors,
/// and for building one scheme from another. Misusing any of them can destroy forward security.
namespace fsig::hazmat {

/// Key generation and signing, with bytes that the caller chooses in place of random ones.
/// Errors: `invalid_argument` unless `seed` or `randomness` is exactly `seed_bytes` long.
struct FSIG_API Chosen {
    /// Derives a key in period 0 from `seed`. The same scheme and seed always give the same key.
    /// Warning: whoever keeps or guesses the seed can sign for every period. Use a seed with only
    ///          one scheme name. For a single-sign scheme (one that allows one signature in each
    ///          period), use a seed only once.
    [[nodiscard]] static SecretKey key(SchemePtr scheme, ByteView seed);

    /// Signs as `SecretKey::sign` does, but with the given `randomness`, so the result is
    /// repeatable.
    /// Warning: an attacker who can cause faults or watch a side channel while the same signature
    ///          is made again may learn the secret key of that period.
    [[nodiscard]] static Bytes signature(SecretKey& key, ByteView message, ByteView randomness);
};

}  // namespace fsig::hazmat
