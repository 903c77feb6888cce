#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fsig/parameters.hpp"
#include "schemes/base/own_scheme.hpp"
#include "sequencer/parameters/domain.hpp"
#include "src/access.hpp"

/// What the two Hohenberger-Waters schemes share: KeyGen, Update, and the form of their keys and
/// signatures. Period p is the paper's index t = p + 1.
namespace fsig::detail {

struct HwSetting {
    Domain domain;
    std::optional<Parameters> parameters;  ///< needed only to make keys
};

class HwScheme;

/// `len` public elements U_j, whose e_t-th roots the secret key holds in index t.
struct HwPublicKey {
    Numbers elements;
    Numbers inverses;
    Digest id;  ///< the hash of the scheme's name, the domain and the elements

    /// Errors: `malformed`.
    HwPublicKey(const HwScheme& scheme, ByteView encoding);
};

/// A signature's two parts: the residue sigma_1, and the short integer sigma_2.
struct HwSignatures {
    Numbers sigma1;
    Numbers sigma2;
};

class HwScheme : public OwnScheme {
public:
    [[nodiscard]] PeriodCount periods() const final { return setting_.domain.periods(); }
    [[nodiscard]] std::size_t public_key_bytes() const final { return len_ * modulus().bytes(); }
    [[nodiscard]] std::size_t signature_bytes(Period /*period*/) const final {
        return modulus().bytes() + bytes_for(sigma2_bits_);
    }

    [[nodiscard]] KeyPair derive(ByteView seed, const Progress& progress) const final;
    [[nodiscard]] Estimate estimate() const final;
    [[nodiscard]] double largest_secret_bytes() const final;
    [[nodiscard]] double move_seconds(Period from, Period to) const final;
    [[nodiscard]] std::unique_ptr<KeyState> load(ByteView public_key, Period period,
                                                 ByteView secret) const final;

    [[nodiscard]] const DomainData& domain() const { return inside(setting_.domain); }
    [[nodiscard]] const Modulus& modulus() const { return domain().modulus(); }
    [[nodiscard]] std::size_t len() const { return len_; }
    [[nodiscard]] std::size_t sigma2_bits() const { return sigma2_bits_; }

    [[nodiscard]] HwSignatures blank_signatures(std::size_t count) const;
    [[nodiscard]] std::vector<Bytes> encode(const HwSignatures& signatures) const;

protected:
    HwScheme(HwSetting setting, std::size_t len, std::size_t sigma2_bits)
        : setting_(std::move(setting)), len_(len), sigma2_bits_(sigma2_bits) {}

private:
    [[nodiscard]] virtual std::unique_ptr<KeyState> make_key(HwPublicKey public_key,
                                                             SequencerState state) const = 0;

    HwSetting setting_;
    std::size_t len_;
    std::size_t sigma2_bits_;
};

/// A secret key: HW's (state_t, e_t, t). Each scheme adds Sign.
class HwKey : public KeyState {
public:
    HwKey(const HwScheme& scheme, HwPublicKey public_key, SequencerState state)
        : scheme_(scheme), public_key_(std::move(public_key)), state_(std::move(state)) {}

    void advance_to(Period target, const Progress& progress) override;
    [[nodiscard]] bool matches_public_key() const final;
    [[nodiscard]] SecretBuffer save() const final;

protected:
    [[nodiscard]] const HwScheme& scheme() const { return scheme_; }
    [[nodiscard]] const Digest& key_id() const { return public_key_.id; }
    [[nodiscard]] Period period() const { return Period{state_.index() - 1}; }
    [[nodiscard]] LimbView root(std::size_t component) const { return state_.root(component); }
    /// The first root, big-endian: the period's secret as an input to hashing.
    [[nodiscard]] SecretBuffer root_bytes() const;
    /// e_t.
    [[nodiscard]] LimbView prime() const;

private:
    const HwScheme& scheme_;
    HwPublicKey public_key_;
    SequencerState state_;
    mutable std::optional<PublicInteger> prime_;  // found when first needed
};

/// Verify's common frame. It takes claims in portions, so that its memory is bounded.
class HwVerifier : public VerifierState {
public:
    HwVerifier(const HwScheme& scheme, ByteView public_key)
        : scheme_(scheme), public_key_(scheme, public_key) {}

    [[nodiscard]] std::vector<bool> verify(std::span<const Claim> claims) const final;

protected:
    /// A claim whose sigma_1 is in [1, N - 1] and whose sigma_2 has at most `sigma2_bits`.
    struct Parsed {
        Period period;
        ByteView message;
        LimbView sigma1;
        LimbView sigma2;
        LimbView prime;  ///< e_t
    };

    [[nodiscard]] const HwScheme& scheme() const { return scheme_; }
    [[nodiscard]] const HwPublicKey& public_key() const { return public_key_; }

private:
    [[nodiscard]] virtual std::vector<bool> check(std::span<const Parsed> claims) const = 0;
    void verify_portion(std::span<const Claim> claims, std::span<std::uint8_t> answers) const;

    const HwScheme& scheme_;
    HwPublicKey public_key_;
};

/// Cuts a batch of signatures into portions, and runs them on the threads at hand.
void for_each_portion(std::size_t count,
                      const std::function<void(std::size_t first, std::size_t size)>& run);

}  // namespace fsig::detail
