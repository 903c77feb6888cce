#pragma once

#include <string_view>

#include "fsig/parameters.hpp"
#include "fsig/raw.hpp"

namespace fsig {

/// A public key as people pass it around: all that a verifier needs, and nothing to look up.
/// Immutable; threads may share one.
class FSIG_API PublicKey {
public:
    /// Errors: `invalid_argument` for the name; `malformed` if `raw` is no key of that scheme.
    PublicKey(std::string_view scheme_name, Domain domain, ByteView raw);

    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static PublicKey decode(ByteView encoding);
    [[nodiscard]] const Bytes& encoding() const noexcept { return encoding_; }

    /// The hash of the whole encoding. Signatures name their key by it.
    [[nodiscard]] const Digest& fingerprint() const noexcept { return fingerprint_; }

    [[nodiscard]] const SchemePtr& scheme() const noexcept { return scheme_; }
    [[nodiscard]] const Domain& domain() const noexcept { return domain_; }
    [[nodiscard]] const Bytes& raw() const noexcept { return raw_; }
    /// Shared by all copies of this key, with what it has precomputed.
    [[nodiscard]] const RawVerifier& raw_verifier() const noexcept { return raw_verifier_; }

private:
    Domain domain_;
    SchemePtr scheme_;
    Bytes raw_;
    RawVerifier raw_verifier_;
    Bytes encoding_;
    Digest fingerprint_;
};

}  // namespace fsig
