#pragma once

#include "schemes/hw/scheme.hpp"

/// Signing and verifying many messages at once, for both HW schemes.
namespace fsig::detail {

/// Cuts a batch of signatures into portions, and runs them on the available threads.
void for_each_portion(std::size_t count,
                      const std::function<void(std::size_t first, std::size_t size)>& run);

/// The part of Verify that both schemes share. It checks claims one portion at a time, so that its
/// memory use is bounded.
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

}  // namespace fsig::detail
