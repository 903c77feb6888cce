#include "tests/support/probe.hpp"

#include <cstring>
#include <string_view>

#include "fsig/error.hpp"
#include "fsig/scheme_name.hpp"

namespace test::probe {
namespace {

using fsig::Bytes;
using fsig::ByteView;
using fsig::Period;

Watch* watch = nullptr;

Bytes short_hash(ByteView a, ByteView b = {}) {
    const std::hash<std::string_view> hash;
    const std::uint64_t value = 3 * hash(fsig::text_of(a)) + hash(fsig::text_of(b));
    Bytes bytes(sizeof value);
    std::memcpy(bytes.data(), &value, sizeof value);
    return bytes;
}

class Key final : public fsig::KeyState {
public:
    Key(ByteView public_key, ByteView seed)
        : public_key_(public_key.begin(), public_key.end()),
          seed_(fsig::SecretBuffer::copy_of(seed)) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView /*randomness*/) override {
        std::vector<Bytes> signatures;
        for (const ByteView message : messages) {
            if (watch->on_sign) watch->on_sign(seed_.view(), message);
            signatures.push_back(short_hash(public_key_, message));
        }
        return signatures;
    }
    void advance_to(Period /*target*/, const fsig::Progress& /*progress*/) override {
        throw std::logic_error("a leaf was asked to move");
    }
    [[nodiscard]] bool matches_public_key() const override {
        return short_hash(seed_.view()) == public_key_;
    }
    [[nodiscard]] fsig::SecretBuffer save() const override {
        return fsig::SecretBuffer::copy_of(seed_.view());
    }

private:
    Bytes public_key_;
    fsig::SecretBuffer seed_;
};

class Verifier final : public fsig::VerifierState {
public:
    explicit Verifier(ByteView public_key) : public_key_(public_key.begin(), public_key.end()) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const fsig::Claim> claims) const override {
        std::vector<bool> good;
        for (const auto& [period, message, signature] : claims) {
            if (watch->on_verify) watch->on_verify();
            good.push_back(short_hash(public_key_, message) ==
                           Bytes(signature.begin(), signature.end()));
        }
        return good;
    }

private:
    Bytes public_key_;
};

class Probe final : public fsig::Scheme {
public:
    explicit Probe(bool once) : once_(once) {}

    [[nodiscard]] std::string name() const override { return once_ ? "probe-once" : "probe"; }
    [[nodiscard]] fsig::PeriodCount periods() const override { return fsig::PeriodCount{1}; }
    [[nodiscard]] bool single_sign() const override { return once_; }
    [[nodiscard]] std::optional<std::string> weakness() const override { return std::nullopt; }
    [[nodiscard]] std::size_t public_key_bytes() const override { return probe::public_key_bytes; }
    [[nodiscard]] std::size_t signature_bytes(Period /*period*/) const override {
        return probe::signature_bytes;
    }
    [[nodiscard]] Estimate estimate() const override {
        return {keygen_seconds, probe::signature_bytes};
    }

    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        if (watch->on_keygen) watch->on_keygen(seed);
        ++watch->keygens;
        return short_hash(seed);
    }
    [[nodiscard]] KeyPair derive(ByteView seed, const fsig::Progress& /*progress*/) const override {
        const Bytes public_key = derive_public(seed);
        return {public_key, std::make_unique<Key>(public_key, seed)};
    }
    [[nodiscard]] std::unique_ptr<fsig::KeyState> load(ByteView public_key, Period /*period*/,
                                                       ByteView secret) const override {
        if (secret.size() != fsig::seed_bytes)
            throw fsig::Error(fsig::Errc::malformed, "not a seed");
        return std::make_unique<Key>(public_key, secret);
    }
    [[nodiscard]] std::unique_ptr<fsig::VerifierState> verifier(
        ByteView public_key) const override {
        return std::make_unique<Verifier>(public_key);
    }

private:
    bool once_;
};

}  // namespace

Watch::Watch() {
    [[maybe_unused]] static const bool registered = [] {
        for (const bool once : {false, true}) fsig::register_scheme(std::make_shared<Probe>(once));
        return true;
    }();
    watch = this;
}

Watch::~Watch() {
    watch = nullptr;
}

}  // namespace test::probe
