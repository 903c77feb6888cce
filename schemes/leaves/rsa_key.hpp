#pragma once

#include "fsig/bytes.hpp"
#include "src/arith/limbs.hpp"

/// RSA's private arithmetic, in secret memory and constant time. A secret is p, q, 1/e mod p - 1,
/// 1/e mod q - 1 and 1/q mod p, big-endian and each as long as a prime. Primes fill whole limbs.
///
/// Timing: GMP's division looks up the top nine bits of each prime in a table.
namespace fsig::detail {

inline constexpr Limb rsa_exponent = 65537;
inline constexpr std::size_t rsa_secret_parts = 5;

/// Fills in the secret that `seed` stands for. With `primes_only`, it computes only p and q, which
/// is enough for `rsa_modulus`.
void derive_rsa_secret(std::span<std::uint8_t> secret, ByteView seed, bool primes_only);

/// N, big-endian.
[[nodiscard]] Bytes rsa_modulus(ByteView secret);

/// The e-th root of `value` mod N, or an empty result if `secret` does not belong to N. `value`
/// must be below N, and have as many bytes as N.
[[nodiscard]] Bytes rsa_root(ByteView secret, ByteView modulus, ByteView value);

}  // namespace fsig::detail
