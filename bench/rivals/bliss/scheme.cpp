#include "bench/rivals/bliss/scheme.hpp"

#include "bench/rivals/bliss/signing.hpp"
#include "schemes/leaves/leaf.hpp"
#include "src/hash/hash.hpp"

namespace rivals::bliss {
namespace {

using fsig::Bytes;
using fsig::ByteView;

/// A stored secret has one byte for each i. Its halves are s1[i] and s2[i], each plus this offset.
constexpr int stored_offset = 8;

Secret unpacked(ByteView bytes) {
    Secret s{};
    for (std::size_t i = 0; i < n; ++i) {
        s.s1[i] = static_cast<std::int16_t>(bytes[i] / 16 - stored_offset);
        s.s2[i] = static_cast<std::int16_t>(bytes[i] % 16 - stored_offset);
    }
    return s;
}

/// What is signed. It includes the public key, so that a signature is valid under no other.
fsig::Digest digest_of(ByteView public_key, ByteView message) {
    return fsig::detail::sha256({fsig::bytes_of("fsig bliss message v1"), public_key, message});
}

class BlissLeaf final : public fsig::detail::Leaf {
public:
    BlissLeaf() : Leaf({"bliss-ii", bliss::public_key_bytes, n, bliss::signature_bytes, 2e-5}) {}

    [[nodiscard]] bool post_quantum() const override { return true; }
    [[nodiscard]] std::optional<std::string> weakness() const override {
        return "bliss-ii reveals its secret through its timing";
    }

private:
    [[nodiscard]] Bytes generate(std::span<std::uint8_t> secret, ByteView seed) const override {
        Sampler sampler("fsig bliss keygen v1", {seed});
        Secret s{};
        const Polynomial a = bliss::generate(s, sampler);
        for (std::size_t i = 0; i < n; ++i) {
            secret[i] =
                static_cast<std::uint8_t>(16 * (s.s1[i] + stored_offset) + s.s2[i] + stored_offset);
        }
        return encode_public_key(a);
    }

    [[nodiscard]] bool is_pair(ByteView secret, ByteView public_key) const override {
        return bliss::is_pair(unpacked(secret), ntt(decode_public_key(public_key)));
    }

    [[nodiscard]] Bytes sign(ByteView secret, ByteView public_key, ByteView message,
                             ByteView randomness) const override {
        const Secret s = unpacked(secret);
        const Spectrum a = ntt(decode_public_key(public_key));
        const fsig::Digest digest = digest_of(public_key, message);
        // One mask with two challenges would reveal the secret, so the masks depend on the message.
        Sampler sampler("fsig bliss masks v1", {secret, randomness, digest});
        for (;;) {
            const auto signature = try_signing(s, a, digest, sampler);
            // Whether a signature fits depends only on the signature, so starting again for that
            // reason reveals nothing.
            if (auto bytes = signature ? encode(*signature) : std::nullopt)
                return std::move(*bytes);
        }
    }

    [[nodiscard]] Check checker(ByteView public_key) const override {
        return
            [a = ntt(decode_public_key(public_key)),
             key = Bytes(public_key.begin(), public_key.end())](ByteView message, ByteView bytes) {
                const auto signature = decode(bytes);
                return signature && verify(a, digest_of(key, message), *signature);
            };
    }
};

}  // namespace

fsig::SchemePtr make_scheme() {
    return std::make_shared<const BlissLeaf>();
}

}  // namespace rivals::bliss
