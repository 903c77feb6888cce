#pragma once

#include <optional>
#include <string_view>

#include "fsig/parameters.hpp"
#include "fsig/raw.hpp"
#include "fsig/time.hpp"

namespace fsig {

/// A public key as people pass it around: all that a verifier needs, and nothing to look up.
/// Immutable; threads may share one.
class FSIG_API PublicKey {
public:
    /// With a domain just if the scheme uses parameters.
    /// Errors: `invalid_argument` for the name, the domain or the schedule; `malformed` if `raw` is
    /// no key of that scheme.
    PublicKey(std::string_view scheme_name, std::optional<Domain> domain, ByteView raw,
              std::optional<Schedule> schedule = {}, std::optional<Digest> recovery = {});

    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static PublicKey decode(ByteView encoding);
    [[nodiscard]] const Bytes& encoding() const noexcept { return encoding_; }

    /// The hash of the whole encoding. Signatures name their key by it.
    [[nodiscard]] const Digest& fingerprint() const noexcept { return fingerprint_; }

    [[nodiscard]] const SchemePtr& scheme() const noexcept { return scheme_; }
    [[nodiscard]] const std::optional<Domain>& domain() const noexcept { return domain_; }
    [[nodiscard]] const Bytes& raw() const noexcept { return raw_; }
    /// Nothing for a key that counts its periods by hand.
    [[nodiscard]] const std::optional<Schedule>& schedule() const noexcept { return schedule_; }
    /// The fingerprint of a key that may revoke this one.
    [[nodiscard]] const std::optional<Digest>& recovery() const noexcept { return recovery_; }
    /// A time is rounded down to the period that holds it, or up to period 0. The key may not have
    /// that period. Errors: `invalid_argument` for a time, if the key counts.
    [[nodiscard]] Period period_of(const Moment& moment) const;
    /// Shared by all copies of this key, with what it has precomputed.
    [[nodiscard]] const RawVerifier& raw_verifier() const noexcept { return raw_verifier_; }

private:
    std::optional<Domain> domain_;
    SchemePtr scheme_;
    Bytes raw_;
    std::optional<Schedule> schedule_;
    std::optional<Digest> recovery_;
    RawVerifier raw_verifier_;
    Bytes encoding_;
    Digest fingerprint_;
};

}  // namespace fsig
