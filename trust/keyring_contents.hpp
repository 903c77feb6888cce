#pragma once

#include "fsig/keyring.hpp"

namespace fsig::detail {

struct KeyringContents {
    std::vector<NamedKey> keys{};
    std::vector<Revocation> revocations{};
    std::optional<KeyringPolicy> policy{};
    std::optional<KeyringVersion> version{};

    /// Sorts the keys. Errors: `malformed` if there is none, or one is there twice.
    void order_keys();
    /// Once the keys are in order, sorts the revocations and the policy's lists, and drops repeats
    /// and the revocations that the policy distrusts.
    /// Errors: `malformed` or `too_large` if the policy breaks a rule of docs/keyrings.md.
    void settle();

    [[nodiscard]] bool heeds(const Revocation& revocation) const {
        return revocation.signer.fingerprint() == revocation.fingerprint || !policy ||
               !policy->rules.contains(revocation.fingerprint) ||
               policy->rules.at(revocation.fingerprint).trust_recovery;
    }
};

/// The one encoding of a keyring's keys, their rules and their revocations. The rest of its policy
/// is in a version's header. Errors: `malformed` for a name that could not be unpacked.
[[nodiscard]] Bytes encode_contents(const Keyring& keyring);

/// `policy` has all but the rules. Errors: `malformed`, `unsupported`, `too_large`,
/// `bad_revocation`.
[[nodiscard]] Keyring decode_contents(ByteView encoding, KeyringPolicy policy,
                                      const KeyringVersion& version);

}  // namespace fsig::detail
