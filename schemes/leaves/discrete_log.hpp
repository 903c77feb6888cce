#pragma once

#include "schemes/leaves/leaf.hpp"
#include "schemes/leaves/openssl_key.hpp"
#include "src/arith/integer.hpp"
#include "src/arith/modulus.hpp"

namespace fsig::detail {

/// What DSA and ECDSA share, in a group whose prime order q has 256 bits. The secret is x, and a
/// signature is r and then s, each of 32 bytes.
class DiscreteLogLeaf : public Leaf {
public:
    static constexpr std::size_t order_bits = 256;

protected:
    /// In ECDSA, s and q - s both verify. With `low_s`, only the smaller is made or accepted.
    DiscreteLogLeaf(std::string name, std::size_t public_key_bytes, double keygen_seconds,
                    const PublicInteger& q, bool low_s);

private:
    /// The generator to a secret power in [1, q - 1], encoded as a public key.
    [[nodiscard]] virtual Bytes power_of_generator(LimbView exponent) const = 0;
    /// The part of an encoded group element that is reduced mod q to give r. For ECDSA, that is the
    /// x coordinate.
    [[nodiscard]] virtual ByteView coordinate(ByteView element) const = 0;
    /// Errors: `malformed`.
    [[nodiscard]] virtual OpenSslKey import_key(ByteView public_key) const = 0;

    [[nodiscard]] Bytes generate(std::span<std::uint8_t> secret, ByteView seed) const final;
    [[nodiscard]] bool is_pair(ByteView secret, ByteView public_key) const final;
    [[nodiscard]] Bytes sign(ByteView secret, ByteView public_key, ByteView message,
                             ByteView randomness) const final;
    [[nodiscard]] Check checker(ByteView public_key) const final;

    /// Derives a secret number in [1, q - 1] from `label` and `inputs`.
    void derive_scalar(LimbSpan out, std::string_view label,
                       std::initializer_list<ByteView> inputs) const;

    PublicInteger q_;
    Modulus order_;
    bool low_s_;
};

}  // namespace fsig::detail
