#pragma once

#include "schemes/hw/scheme.hpp"

namespace fsig::detail {

/// A secret key: HW's (state_t, e_t, t). `advance_to` is Update, and each scheme adds Sign.
class HwKey : public KeyState {
public:
    HwKey(const HwScheme& scheme, HwPublicKey public_key, SequencerState state)
        : scheme_(scheme), public_key_(std::move(public_key)), state_(std::move(state)) {}

    void advance_to(Period target, const Progress& progress) override;
    void prepare_update(const Progress& progress) final;
    [[nodiscard]] bool matches_public_key() const final;
    [[nodiscard]] SecretBuffer save() const final;

protected:
    [[nodiscard]] const HwScheme& scheme() const { return scheme_; }
    [[nodiscard]] const Digest& key_id() const { return public_key_.id; }
    [[nodiscard]] Period period() const { return Period{state_.index - 1}; }
    [[nodiscard]] LimbView root(std::size_t component) const {
        return seq_current(state_, component);
    }
    /// The root of component 0, big-endian. It stands for the period's secret when nonces are
    /// derived.
    [[nodiscard]] SecretBuffer root_bytes() const;
    /// The current period's prime, e_t.
    [[nodiscard]] LimbView prime() const;

private:
    [[nodiscard]] bool matches(const SequencerState& state, LimbView prime) const;

    /// The state of the next period, which has been checked, and its prime.
    struct Next {
        SequencerState state;
        PublicInteger prime;
        SecretBuffer hash;  ///< of the state, as it was checked
    };

    const HwScheme& scheme_;
    HwPublicKey public_key_;
    SequencerState state_;
    mutable std::optional<PublicInteger> prime_;  // found when first needed
    std::optional<Next> next_;
    // If `state_` came from `next_`, its hash. That check may be days old, so it counts only while
    // the state still has this hash.
    std::optional<SecretBuffer> checked_;
};

}  // namespace fsig::detail
