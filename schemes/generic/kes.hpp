#pragma once

#include "fsig/raw.hpp"

/// Cardano's key-evolving signatures (KES), compatible byte for byte: a Merkle tree over Ed25519
/// with BLAKE2b-256. The format of the secret has no room for precomputed nodes, so the update at
/// the middle period costs half as much as making the key.
namespace fsig::detail {

/// The two forms have the same keys, and differ in what a signature carries.
enum class KesForm { sum, compact };

[[nodiscard]] SchemePtr make_kes(KesForm form, unsigned depth);

[[nodiscard]] constexpr std::size_t kes_secret_bytes(unsigned depth) {
    return 32 + std::size_t{96} * depth;
}

/// Rebuilds a key from its secret alone, which determines its public key and its period. Unlike
/// `SecretKey::check`, this also recomputes and checks the tree for all later periods.
/// Errors: `key_mismatch`.
[[nodiscard]] SecretKey recover_kes_key(KesForm form, unsigned depth, ByteView secret);

}  // namespace fsig::detail
