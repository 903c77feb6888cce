#pragma once

#include <optional>
#include <string>

#include "fsig/public_key.hpp"

namespace fsig {

/// "Trust this key only for periods before `cutoff`."
///
/// The key itself can say that of the period that it signs in, or a later one, so a thief can't
/// void the past. Its recovery key can say it of any period, and can name a successor.
/// None of the fields can be trusted until `check` has passed.
struct FSIG_API Revocation {
    Digest fingerprint;  ///< of the key that is revoked
    Period cutoff;
    /// The fingerprint of a key to use from now on. Nothing trusts it automatically.
    std::optional<Digest> successor;
    std::string comment;
    PublicKey signer;
    Period period;  ///< the signer's
    Bytes raw;

    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static Revocation decode(ByteView encoding);
    [[nodiscard]] Bytes encode() const;

    /// The message that `raw` signs.
    [[nodiscard]] Bytes statement() const;

    /// Errors: `bad_revocation` unless it is genuine, is about `key`, and its signer may say what
    ///         it says; `weak` for a weak signer.
    void check(const PublicKey& key, bool allow_weak = false) const;
};

}  // namespace fsig
