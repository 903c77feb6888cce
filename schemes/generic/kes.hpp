#pragma once

#include "fsig/raw.hpp"

/// Cardano's key-evolving signatures, byte for byte: a Merkle tree over Ed25519 with BLAKE2b-256.
/// Their secret has no room for work done ahead, so the update at the midpoint costs half a keygen.
namespace fsig::detail {

/// The two forms have the same keys, and differ in what a signature carries.
enum class KesForm { sum, compact };

[[nodiscard]] SchemePtr make_kes(KesForm form, unsigned depth);

[[nodiscard]] constexpr std::size_t kes_secret_bytes(unsigned depth) {
    return 32 + std::size_t{96} * depth;
}

/// A key from its secret alone, which implies its public key and its period. Unlike
/// `SecretKey::check`, this also rebuilds the rest of the tree. Errors: `key_mismatch`.
[[nodiscard]] SecretKey recover_kes_key(KesForm form, unsigned depth, ByteView secret,
                                        const Progress& progress);

}  // namespace fsig::detail
