// A leaf of your own: an ordinary signature scheme, which has only one period. This one wraps
// OpenSSL's Ed448. own_leaf.cpp and bench_plugin.cpp use it.

#pragma once

#include <openssl/evp.h>

#include <fsig/fsig.hpp>

namespace ed448 {

using fsig::Bytes;
using fsig::ByteView;
using fsig::Period;
using fsig::SecretBuffer;

constexpr std::size_t key_size = 57;
constexpr std::size_t signature_size = 114;

using OpenSslKey = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;
using Context = std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)>;

inline void check(bool done) {
    if (!done) throw fsig::Error(fsig::Errc::internal, "OpenSSL failed at Ed448");
}

inline OpenSslKey private_key(ByteView secret) {
    OpenSslKey key(
        EVP_PKEY_new_raw_private_key(EVP_PKEY_ED448, nullptr, secret.data(), secret.size()),
        EVP_PKEY_free);
    check(key != nullptr);
    return key;
}

inline Bytes public_key_of(ByteView secret) {
    Bytes bytes(key_size);
    std::size_t size = bytes.size();
    check(EVP_PKEY_get_raw_public_key(private_key(secret).get(), bytes.data(), &size) == 1);
    return bytes;
}

class Key final : public fsig::KeyState {
public:
    Key(ByteView public_key, ByteView secret)
        : public_key_(public_key.begin(), public_key.end()),
          secret_(SecretBuffer::copy_of(secret)) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView /*randomness*/) override {
        const OpenSslKey key = private_key(secret_.view());
        std::vector<Bytes> signatures;
        for (const ByteView message : messages) {
            const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
            std::size_t size = signature_size;
            check(context &&
                  EVP_DigestSignInit(context.get(), nullptr, nullptr, nullptr, key.get()) == 1 &&
                  EVP_DigestSign(context.get(), signatures.emplace_back(size).data(), &size,
                                 message.data(), message.size()) == 1);
        }
        return signatures;
    }
    // A leaf has only one period, so there is no later period to move to.
    void advance_to(Period /*target*/, const fsig::Progress& /*progress*/) override {}
    [[nodiscard]] bool matches_public_key() const override {
        return public_key_of(secret_.view()) == public_key_;
    }
    [[nodiscard]] SecretBuffer save() const override {
        return SecretBuffer::copy_of(secret_.view());
    }

private:
    Bytes public_key_;
    SecretBuffer secret_;
};

class Verifier final : public fsig::VerifierState {
public:
    explicit Verifier(ByteView key)
        : key_(EVP_PKEY_new_raw_public_key(EVP_PKEY_ED448, nullptr, key.data(), key.size()),
               EVP_PKEY_free) {
        check(key_ != nullptr);
    }

    [[nodiscard]] std::vector<bool> verify(std::span<const fsig::Claim> claims) const override {
        std::vector<bool> good;
        for (const auto& [period, message, signature] : claims) {
            const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
            check(context &&
                  EVP_DigestVerifyInit(context.get(), nullptr, nullptr, nullptr, key_.get()) == 1);
            good.push_back(EVP_DigestVerify(context.get(), signature.data(), signature.size(),
                                            message.data(), message.size()) == 1);
        }
        return good;
    }

private:
    OpenSslKey key_;
};

class Ed448 final : public fsig::Scheme {
public:
    [[nodiscard]] std::string name() const override { return "ed448"; }
    [[nodiscard]] fsig::PeriodCount periods() const override { return fsig::PeriodCount{1}; }
    [[nodiscard]] bool single_sign() const override { return false; }
    [[nodiscard]] std::optional<std::string> weakness() const override { return std::nullopt; }
    [[nodiscard]] std::size_t public_key_bytes() const override { return key_size; }
    [[nodiscard]] std::size_t signature_bytes(Period /*period*/) const override {
        return signature_size;
    }

    [[nodiscard]] KeyPair derive(ByteView seed, const fsig::Progress& /*progress*/) const override {
        SecretBuffer secret(key_size);
        const Context context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
        check(context && EVP_DigestInit(context.get(), EVP_shake256()) == 1 &&
              EVP_DigestUpdate(context.get(), seed.data(), seed.size()) == 1 &&
              EVP_DigestFinalXOF(context.get(), secret.data(), secret.size()) == 1);
        const Bytes public_key = public_key_of(secret.view());
        return {public_key, std::make_unique<Key>(public_key, secret.view())};
    }
    [[nodiscard]] std::unique_ptr<fsig::KeyState> load(ByteView public_key, Period /*period*/,
                                                       ByteView secret) const override {
        if (secret.size() != key_size) throw fsig::Error(fsig::Errc::malformed, "not an Ed448 key");
        return std::make_unique<Key>(public_key, secret);
    }
    [[nodiscard]] std::unique_ptr<fsig::VerifierState> verifier(
        ByteView public_key) const override {
        return std::make_unique<Verifier>(public_key);
    }
};

}  // namespace ed448
