#pragma once

#include "formats/ratchet_format.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A key's ratchet file, open and locked. It holds a secret value that encrypts the key file. The
/// value is hashed forward at every change of the key, so old copies of the key file stop opening
/// (Cronin et al., 4.2.2). The file is rewritten in place, one of its two slots at a time, so a
/// torn write always leaves a value that opens the key.
class Ratchet {
public:
    /// Whether `path` leads to a ratchet file of this key.
    [[nodiscard]] static bool serves(const Path& path, const Digest& key);

    /// Opens and locks the file. Errors: `storage`, `key_in_use`, `malformed`, `unsupported`;
    /// `key_mismatch` if it serves another key.
    Ratchet(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait);

    /// The value at `position`. Errors: `rolled_back` unless `position` is the latest one or the
    /// one after it.
    [[nodiscard]] RatchetValue value_at(const RatchetPosition& position) const;

    /// Fails with `storage` if the file has been moved or replaced, since the next value would then
    /// be lost.
    void check_in_place() const;

    /// Makes `value` durable, and then erases any other. The key file that `value` encrypts must be
    /// durable already.
    void settle(const RatchetValue& value);

private:
    LockedFile file_;
    Digest key_;
    RatchetValue latest_;
    bool both_whole_;
};

}  // namespace fsig::detail
