#pragma once

#include <optional>
#include <string>

#include "fsig/public_key.hpp"

/// Revocations, which tell verifiers to stop trusting a key, usually after a theft.
/// `Signer::revoke` makes one, and `VerifyOptions::revocations` applies it.
namespace fsig {

/// A signed statement that says: "Trust this key only for periods before `cutoff`."
///
/// A key can revoke itself, but only with a cutoff at or after the period in which it signs the
/// revocation. So a thief cannot cancel the key's earlier signatures. The key's *recovery key*, a
/// second key that was named at key generation, can set any cutoff, and can name a successor.
///
/// None of the fields can be trusted until `check` has passed.
struct FSIG_API Revocation {
    Digest fingerprint;  ///< identifies the key that is revoked
    Period cutoff;       ///< the first period that is not trusted
    /// The fingerprint of a key to use from now on. fsig never trusts that key automatically.
    std::optional<Digest> successor;
    std::string comment;
    PublicKey signer;  ///< the key that signed: the revoked key itself, or its recovery key
    Period period;     ///< the period of `signer` in which the revocation was signed
    Bytes raw;         ///< the scheme's bare signature on `statement()`

    /// Parses bytes that `encode` returned. It does not verify the signature.
    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static Revocation decode(ByteView encoding);
    [[nodiscard]] Bytes encode() const;

    /// Returns the message that `raw` is a signature on.
    [[nodiscard]] Bytes statement() const;

    /// Checks that this is a valid revocation of `key`.
    /// Errors: `bad_revocation` if the signature does not verify, the revocation is about another
    ///         key, or the signer has no right to make it; `weak` if the signer's key is weak and
    ///         `allow_weak` is false.
    void check(const PublicKey& key, bool allow_weak = false) const;
};

}  // namespace fsig
