#include <openssl/core_names.h>

#include "schemes/leaves/leaf.hpp"
#include "schemes/leaves/openssl_key.hpp"
#include "schemes/leaves/rsa_key.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

/// EMSA-PSS of RFC 8017, with SHA-256 and MGF1, for a modulus that fills `size` bytes.
Bytes pss_encoding(const Digest& digest, const Digest& salt, std::size_t size) {
    const Digest h = sha256({Bytes(8), digest, salt});
    const std::size_t masked_bytes = size - h.size() - 1;
    Writer out;
    out.extend(masked_bytes - salt.size() - 1);
    Bytes encoding = out.u8(1).bytes(salt).bytes(h).u8(0xbc).take();
    for (std::size_t at = 0; at < masked_bytes; at += sizeof(Digest)) {
        const Digest mask = sha256({h, Writer().u32(at / sizeof(Digest)).view()});
        for (std::size_t i = 0; i < mask.size() && at + i < masked_bytes; ++i)
            encoding[at + i] ^= mask[i];
    }
    encoding[0] &= 0x7f;
    return encoding;
}

/// RSASSA-PSS. The public key is N.
class Rsa final : public Leaf {
public:
    explicit Rsa(std::size_t bits)
        : Leaf({formatted("rsa-{}", bits), bits / 8, rsa_secret_parts * bits / 16, bits / 8,
                bits == 2048 ? 0.015 : 0.06}) {}

    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        SecretBuffer secret(rsa_secret_parts * public_key_bytes() / 2);
        derive_rsa_secret(secret.span(), seed, true);
        return rsa_modulus(secret.view());
    }

private:
    [[nodiscard]] Bytes generate(std::span<std::uint8_t> secret, ByteView seed) const override {
        derive_rsa_secret(secret, seed, false);
        return rsa_modulus(secret);
    }

    [[nodiscard]] bool is_pair(ByteView secret, ByteView public_key) const override {
        // Test the secret by taking a root. Any value will do, provided that its root depends on
        // every part of the secret. The root is not released.
        return !rsa_root(secret, public_key, Bytes(public_key.size(), 1)).empty();
    }

    [[nodiscard]] Bytes sign(ByteView secret, ByteView public_key, ByteView message,
                             ByteView randomness) const override {
        const Digest digest = sha256({message});
        Digest salt{};
        kdf(salt, "fsig rsa salt v1", {secret, randomness, digest});
        declassify(salt);  // A verifier recovers it.
        Bytes signature =
            rsa_root(secret, public_key, pss_encoding(digest, salt, public_key.size()));
        if (signature.empty())
            fail(Errc::internal, "a new RSA signature did not verify, so it was not released");
        return signature;
    }

    [[nodiscard]] Check checker(ByteView public_key) const override {
        if (public_key.front() < 0x80 || public_key.back() % 2 == 0) {
            fail(Errc::malformed, "the RSA modulus is not an odd number of {} bits",
                 8 * public_key.size());
        }
        const OpenSslKey key("RSA", {{OSSL_PKEY_PARAM_RSA_N, OpenSslKey::Type::integer, public_key},
                                     {OSSL_PKEY_PARAM_RSA_E, OpenSslKey::Type::integer,
                                      Writer().u32(rsa_exponent).view()}});
        return
            [key](ByteView message, ByteView signature) { return key.verify(message, signature); };
    }
};

}  // namespace

SchemePtr make_rsa(std::size_t modulus_bits) {
    return std::make_shared<const Rsa>(modulus_bits);
}

}  // namespace fsig::detail
