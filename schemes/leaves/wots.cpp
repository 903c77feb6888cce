#include <algorithm>

#include "schemes/leaves/leaf.hpp"
#include "schemes/leaves/wots_chains.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

/// Each key has a public seed of its own, so all can have the same address.
constexpr Digest zero_address{};

/// WOTS+. The secret is the seed. The public key is a hash of the public seed and the chains' ends,
/// and a signature is the public seed, the message's randomizer, and a value from each chain.
class Wots final : public Leaf {
public:
    Wots(WotsHash hash, unsigned w, std::size_t chains)
        : Leaf({formatted("wots-{}{}", hash == WotsHash::sha256 ? "sha256" : "shake256",
                          w == 16 ? "" : formatted("-w{}", w)),
                sizeof(Digest), seed_bytes, (2 + chains) * wots_value_bytes,
                static_cast<double>(chains * w) * (hash == WotsHash::sha256 ? 1.2e-7 : 5e-7)}),
          hash_(hash),
          w_(w),
          chains_(chains),
          label_(Writer().field("fsig wots key v1").field(name()).take()) {}

    [[nodiscard]] bool single_sign() const override { return true; }
    [[nodiscard]] bool post_quantum() const override { return true; }

    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        const Seeds seeds(*this, seed);
        Bytes ends(chains_ * wots_value_bytes);
        values_at(ends, seeds, std::vector<unsigned>(chains_, w_ - 1));
        const Digest key = compress(seeds.open, ends);
        return {key.begin(), key.end()};
    }

private:
    struct Seeds {
        SecretBuffer secret{2 * seed_bytes};
        Digest open{};

        Seeds(const Wots& scheme, ByteView seed) {
            kdf(secret.span(), "fsig wots keygen v1", {seed, bytes_of(scheme.name())});
            std::ranges::copy(secret.view().last(seed_bytes), open.begin());
            declassify(open);  // the public seed
            secret.resize(seed_bytes);
        }
    };

    void values_at(std::span<std::uint8_t> out, const Seeds& seeds,
                   const std::vector<unsigned>& places) const {
        WotsChains::make(hash_, seeds.open, zero_address)->derive(out, seeds.secret.view(), places);
        declassify(out);  // a signature, or the chains' ends
    }

    [[nodiscard]] Digest compress(const Digest& public_seed, ByteView ends) const {
        return wots_hash(hash_, {label_, public_seed, ends});
    }

    /// The digits to sign. An attacker cannot predict the randomizer, so a hash collision found in
    /// advance does not help to forge.
    [[nodiscard]] std::vector<unsigned> digits_of(ByteView randomizer, ByteView public_key,
                                                  ByteView message) const {
        return wots_digits(
            wots_hash(hash_, {wots_prefix(WotsRole::message), randomizer, public_key, message}),
            w_);
    }

    [[nodiscard]] Bytes sign(ByteView secret, ByteView public_key, ByteView message,
                             ByteView randomness) const override {
        Digest randomizer{};
        kdf(randomizer, "fsig wots randomizer v1", {secret, randomness, sha256({message})});
        declassify(randomizer);  // part of the signature
        const Seeds seeds(*this, secret);
        Writer out;
        out.bytes(seeds.open).bytes(randomizer);
        values_at(out.extend(chains_ * wots_value_bytes), seeds,
                  digits_of(randomizer, public_key, message));
        return out.take();
    }

    [[nodiscard]] Check checker(ByteView public_key) const override {
        return [this, key = Reader(public_key).array<sizeof(Digest)>("the public key")](
                   ByteView message, ByteView signature) {
            Reader in(signature);
            const auto public_seed = in.array<sizeof(Digest)>("the signature");
            const auto digits = digits_of(in.bytes(sizeof(Digest), "the signature"), key, message);
            const ByteView values = in.bytes(chains_ * wots_value_bytes, "the signature");
            Bytes ends(values.begin(), values.end());
            WotsChains::make(hash_, public_seed, zero_address)->walk(ends, digits, w_ - 1);
            return compress(public_seed, ends) == key;
        };
    }

    WotsHash hash_;
    unsigned w_;
    std::size_t chains_;
    Bytes label_;
};

SchemePtr make_wots(WotsHash hash, unsigned w) {
    return std::make_shared<const Wots>(hash, w, wots_digits({}, w).size());
}

}  // namespace

SchemePtr make_wots_sha256(unsigned w) {
    return make_wots(WotsHash::sha256, w);
}

SchemePtr make_wots_shake256(unsigned w) {
    return make_wots(WotsHash::shake256, w);
}

}  // namespace fsig::detail
