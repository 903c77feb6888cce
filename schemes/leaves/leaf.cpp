#include "schemes/leaves/leaf.hpp"

#include <algorithm>

#include "src/fail.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/parallel.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

class LeafVerifier final : public VerifierState {
public:
    explicit LeafVerifier(Leaf::Check check) : check_(std::move(check)) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const override {
        std::vector<std::uint8_t> good(claims.size());
        parallel_if_many(claims.size(), [&](std::size_t i) {
            good[i] = check_(claims[i].message, claims[i].signature) ? 1 : 0;
        });
        return {good.begin(), good.end()};
    }

private:
    Leaf::Check check_;
};

}  // namespace

class Leaf::Key final : public KeyState {
public:
    Key(const Leaf& leaf, ByteView public_key, SecretBuffer secret)
        : leaf_(leaf),
          public_key_(public_key.begin(), public_key.end()),
          secret_(std::move(secret)) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        // Signing with a public key that does not match the secret can reveal the secret.
        if (!known_pair_ && !matches_public_key()) {
            fail(Errc::key_mismatch, "the secret does not match the public key");
        }
        if (leaf_.single_sign()) allow_only_one(messages, randomness);
        std::vector<Bytes> signatures(messages.size());
        parallel_if_many(messages.size(), [&](std::size_t i) {
            signatures[i] = leaf_.sign(secret_.view(), public_key_, messages[i], randomness);
            declassify(signatures[i]);
        });
        return signatures;
    }

    void advance_to(Period /*target*/, const Progress& /*progress*/) override {
        fail(Errc::internal, "{} has only one period", leaf_.name());
    }

    [[nodiscard]] bool matches_public_key() const override {
        return known_pair_ = leaf_.is_pair(secret_.view(), public_key_);
    }

    [[nodiscard]] SecretBuffer save() const override {
        return SecretBuffer::copy_of(secret_.view());
    }

    void vouch() { known_pair_ = true; }

private:
    /// Refuses to sign a second, different request with a one-time key. `SecretKey` already
    /// prevents that, but we check again because a second signature would give the key away.
    void allow_only_one(std::span<const ByteView> messages, ByteView randomness) {
        for (const ByteView message : messages) {
            Digest request{};
            blake2b(request, {randomness, message});
            declassify(request);  // The randomness need not stay secret.
            if (signed_ && *signed_ != request) {
                fail(Errc::key_spent, "a key of {} signs only once", leaf_.name());
            }
            signed_ = request;
        }
    }

    const Leaf& leaf_;
    Bytes public_key_;
    SecretBuffer secret_;
    mutable bool known_pair_ = false;
    std::optional<Digest> signed_;
};

Bytes Leaf::generate(std::span<std::uint8_t> secret, ByteView seed) const {
    std::ranges::copy(seed, secret.begin());
    return derive_public(seed);
}

bool Leaf::is_pair(ByteView secret, ByteView public_key) const {
    return std::ranges::equal(derive_public(secret), public_key);
}

Scheme::KeyPair Leaf::derive(ByteView seed, const Progress& /*progress*/) const {
    SecretBuffer secret(shape_.secret_bytes);
    Bytes public_key = generate(secret.span(), seed);
    auto key = std::make_unique<Key>(*this, public_key, std::move(secret));
    key->vouch();
    return {std::move(public_key), std::move(key)};
}

std::unique_ptr<KeyState> Leaf::load(ByteView public_key, Period /*period*/,
                                     ByteView secret) const {
    if (secret.size() != shape_.secret_bytes) {
        fail(Errc::malformed, "a secret of {} has {} bytes, but must have {}", name(),
             secret.size(), shape_.secret_bytes);
    }
    return std::make_unique<Key>(*this, public_key, SecretBuffer::copy_of(secret));
}

std::unique_ptr<VerifierState> Leaf::verifier(ByteView public_key) const {
    return std::make_unique<LeafVerifier>(checker(public_key));
}

}  // namespace fsig::detail
