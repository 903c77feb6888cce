// Shows how to register your own composition: a scheme that is built from other schemes. both(A,B)
// signs with a key of A and a key of B, so a forger must break both schemes. The example pairs
// mmm(ed25519) with the post-quantum scheme FROG, and keeps the key in an ordinary key file.
//
// Usage: own_composition FOLDER

#include <sodium.h>

#include <algorithm>
#include <array>
#include <fsig/fsig.hpp>
#include <iostream>

namespace {

using fsig::Bytes;
using fsig::ByteView;
using fsig::Period;
using fsig::SecretBuffer;

/// One half of a key of both(A,B): the key of A, or the key of B.
struct Half {
    const fsig::Scheme* scheme;
    Bytes public_key;
    std::unique_ptr<fsig::KeyState> secret;
};

class Key final : public fsig::KeyState {
public:
    Key(std::array<Half, 2> halves, Period period) : halves_(std::move(halves)), period_(period) {}

    std::vector<Bytes> sign(std::span<const ByteView> messages, ByteView randomness) override {
        std::vector<Bytes> signatures = halves_[0].secret->sign(messages, randomness);
        const std::vector<Bytes> second = halves_[1].secret->sign(messages, randomness);
        for (std::size_t i = 0; i < signatures.size(); ++i)
            signatures[i].insert(signatures[i].end(), second[i].begin(), second[i].end());
        return signatures;
    }

    /// A move that fails must change nothing. So this moves a copy of the first half, and replaces
    /// the original with that copy only after the second half has moved too.
    void advance_to(Period target, const fsig::Progress& progress) override {
        Half& first = halves_[0];
        auto moved = first.scheme->load(first.public_key, period_, first.secret->save().view());
        moved->advance_to(target, progress);
        halves_[1].secret->advance_to(target, progress);
        first.secret = std::move(moved);
        period_ = target;
    }

    [[nodiscard]] bool matches_public_key() const override {
        return halves_[0].secret->matches_public_key() && halves_[1].secret->matches_public_key();
    }

    /// Returns the first secret's length (four bytes, big-endian), followed by both secrets.
    [[nodiscard]] SecretBuffer save() const override {
        const SecretBuffer first = halves_[0].secret->save();
        const SecretBuffer second = halves_[1].secret->save();
        SecretBuffer saved(4 + first.size() + second.size());
        for (std::size_t i = 0; i < 4; ++i)
            saved.data()[i] = static_cast<std::uint8_t>(first.size() >> (24 - 8 * i));
        std::ranges::copy(second.view(), std::ranges::copy(first.view(), saved.data() + 4).out);
        return saved;
    }

private:
    std::array<Half, 2> halves_;
    Period period_;
};

class Verifier final : public fsig::VerifierState {
public:
    Verifier(const fsig::SchemePtr& a, const fsig::SchemePtr& b, ByteView public_key)
        : a_(a),
          first_(a, public_key.first(a->public_key_bytes())),
          second_(b, public_key.last(b->public_key_bytes())) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const fsig::Claim> claims) const override {
        std::vector<bool> good;
        for (const auto& [period, message, signature] : claims) {
            const std::size_t cut = a_->signature_bytes(period);
            good.push_back(first_.verify(period, message, signature.first(cut)) &&
                           second_.verify(period, message, signature.subspan(cut)));
        }
        return good;
    }

private:
    fsig::SchemePtr a_;
    fsig::RawVerifier first_;
    fsig::RawVerifier second_;
};

class Both final : public fsig::Scheme {
public:
    explicit Both(const fsig::SchemeArguments& given) : a_(given.parts[0]), b_(given.parts[1]) {}

    [[nodiscard]] std::string name() const override {
        return "both(" + a_->name() + "," + b_->name() + ")";
    }
    [[nodiscard]] fsig::PeriodCount periods() const override {
        return std::min(a_->periods(), b_->periods());
    }
    [[nodiscard]] bool single_sign() const override {
        return a_->single_sign() || b_->single_sign();
    }
    [[nodiscard]] std::optional<std::string> weakness() const override {
        return a_->weakness() ? a_->weakness() : b_->weakness();
    }
    [[nodiscard]] std::size_t public_key_bytes() const override {
        return a_->public_key_bytes() + b_->public_key_bytes();
    }
    [[nodiscard]] std::size_t signature_bytes(Period period) const override {
        return a_->signature_bytes(period) + b_->signature_bytes(period);
    }
    [[nodiscard]] Estimate estimate() const override {
        const Estimate a = a_->estimate();
        const Estimate b = b_->estimate();
        return {a.keygen_seconds + b.keygen_seconds,
                a.largest_signature_bytes + b.largest_signature_bytes};
    }
    [[nodiscard]] double move_seconds(Period from, Period to) const override {
        return a_->move_seconds(from, to) + b_->move_seconds(from, to);
    }

    [[nodiscard]] KeyPair derive(ByteView seed, const fsig::Progress& progress) const override {
        const auto half = [&](const fsig::Scheme& scheme, std::uint64_t number) {
            SecretBuffer own_seed(fsig::seed_bytes);
            crypto_kdf_derive_from_key(own_seed.data(), own_seed.size(), number, "bothseed",
                                       seed.data());
            auto [public_key, secret] = scheme.derive(own_seed.view(), progress);
            return Half{&scheme, std::move(public_key), std::move(secret)};
        };
        std::array halves{half(*a_, 0), half(*b_, 1)};
        Bytes public_key = halves[0].public_key;
        public_key.insert(public_key.end(), halves[1].public_key.begin(),
                          halves[1].public_key.end());
        return {std::move(public_key), std::make_unique<Key>(std::move(halves), Period{0})};
    }

    [[nodiscard]] std::unique_ptr<fsig::KeyState> load(ByteView public_key, Period period,
                                                       ByteView secret) const override {
        std::size_t cut = 0;
        for (std::size_t i = 0; i < 4 && i < secret.size(); ++i) cut = cut << 8 | secret[i];
        if (secret.size() < 4 + cut)
            throw fsig::Error(fsig::Errc::malformed, "the secret is cut short");
        const auto half = [&](const fsig::Scheme& scheme, ByteView open, ByteView saved) {
            return Half{&scheme, {open.begin(), open.end()}, scheme.load(open, period, saved)};
        };
        return std::make_unique<Key>(
            std::array{half(*a_, public_key.first(a_->public_key_bytes()), secret.subspan(4, cut)),
                       half(*b_, public_key.last(b_->public_key_bytes()), secret.subspan(4 + cut))},
            period);
    }

    [[nodiscard]] std::unique_ptr<fsig::VerifierState> verifier(
        ByteView public_key) const override {
        return std::make_unique<Verifier>(a_, b_, public_key);
    }

private:
    fsig::SchemePtr a_;
    fsig::SchemePtr b_;
};

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2 || sodium_init() < 0) throw std::runtime_error("usage: own_composition FOLDER");
    const std::filesystem::path folder = argv[1];
    fsig::register_scheme_family("both(A,B)", [](const fsig::SchemeArguments& given) {
        return std::make_shared<Both>(given);
    });

    fsig::generate_key_files(
        folder / "both.key", folder / "both.pub", std::nullopt,
        {.scheme = "both(mmm(ed25519), frog)", .settings = {.no_ratchet = true}});
    fsig::Signer::open(folder / "both.key").advance_to(Period{100});
    const fsig::Digest data = fsig::hash_bytes(fsig::bytes_of("release 1.0"));
    const fsig::Signature signature = fsig::Signer::open(folder / "both.key").sign(data);

    const fsig::Verifier verifier(fsig::read_public_key(folder / "both.pub"));
    const auto good_with_damage_at = [&](std::size_t place) {
        fsig::Signature damaged = signature;
        damaged.raw[place] ^= 1;
        return verifier.verify(data, damaged).good();
    };
    std::cout << std::boolalpha << signature.scheme << "\ngood in period " << signature.period.value
              << ": " << verifier.verify(data, signature).good()
              << "\ngood with the first half damaged: " << good_with_damage_at(0)
              << "\ngood with the second half damaged: "
              << good_with_damage_at(signature.raw.size() - 1) << "\n";
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
}
