#pragma once

#include "signer/formats/ratchet_format.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A small file with a secret under which a key file is encrypted, and which is hashed forward at
/// every change of that key (Cronin et al., 4.2.2). It is rewritten in place, in one of two slots
/// at a time, so that whatever a crash tears, a value that opens the key is left.
class Ratchet {
public:
    /// Whether `path` leads to a ratchet file of this key.
    [[nodiscard]] static bool serves(const Path& path, const Digest& key);

    /// Opens and locks it. Errors: `storage`, `key_in_use`, `malformed`, `unsupported`;
    /// `key_mismatch` if it serves another key.
    Ratchet(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait);

    /// Errors: `rolled_back` unless `position` is the latest, or one step on.
    [[nodiscard]] RatchetValue value_at(const RatchetPosition& position) const;

    /// Errors: `storage` if its name no longer leads to it, so that a step would be lost.
    void check_in_place() const;

    /// Makes `value` durable, and then erases any other. A key file under it must be durable
    /// already.
    void settle(const RatchetValue& value);

private:
    LockedFile file_;
    Digest key_;
    RatchetValue latest_;
    bool both_whole_;
};

}  // namespace fsig::detail
