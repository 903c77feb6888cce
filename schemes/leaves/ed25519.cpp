#include "schemes/leaves/leaf.hpp"
#include "src/encoding/codec.hpp"
#include "src/secret/declassify.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

/// RFC 8032, with the seed as the private key.
class Ed25519 final : public Leaf {
public:
    Ed25519() : Leaf({"ed25519", crypto_sign_PUBLICKEYBYTES, seed_bytes, crypto_sign_BYTES, 2e-5}) {
        start_sodium();
    }

    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        Bytes public_key(crypto_sign_PUBLICKEYBYTES);
        SecretBuffer unused(crypto_sign_SECRETKEYBYTES);
        crypto_sign_seed_keypair(public_key.data(), unused.data(), seed.data());
        declassify(public_key);
        return public_key;
    }

private:
    [[nodiscard]] Bytes sign(ByteView secret, ByteView public_key, ByteView message,
                             ByteView /*randomness*/) const override {
        Bytes signature(crypto_sign_BYTES);
        crypto_sign_detached(signature.data(), nullptr, message.data(), message.size(),
                             SecretWriter().bytes(secret).bytes(public_key).view().data());
        return signature;
    }

    // The public key is not validated here. libsodium validates it with each signature, which costs
    // far less than a separate check.
    [[nodiscard]] Check checker(ByteView public_key) const override {
        return [key = Bytes(public_key.begin(), public_key.end())](ByteView message,
                                                                   ByteView signature) {
            return crypto_sign_verify_detached(signature.data(), message.data(), message.size(),
                                               key.data()) == 0;
        };
    }
};

}  // namespace

SchemePtr make_ed25519() {
    return std::make_shared<const Ed25519>();
}

}  // namespace fsig::detail
