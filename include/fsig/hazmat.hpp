#pragma once

#include "fsig/raw.hpp"

/// For test vectors, and for building one scheme from another. Each of these can undo forward
/// security if it is misused.
namespace fsig::hazmat {

/// What is normally left to chance. Errors: `invalid_argument` unless it is `seed_bytes` long.
struct FSIG_API Chosen {
    /// The key, in period 0, that `seed` stands for.
    /// Warning: whoever keeps or guesses the seed can sign for every period. Use a seed under one
    /// name only, and only once for a single-sign scheme.
    [[nodiscard]] static SecretKey key(SchemePtr scheme, ByteView seed,
                                       const Progress& progress = {});

    /// `SecretKey::sign`, made repeatable.
    /// Warning: repeating a signature under a fault or a side channel can expose the period's key.
    [[nodiscard]] static Bytes signature(SecretKey& key, ByteView message, ByteView randomness);
};

}  // namespace fsig::hazmat
