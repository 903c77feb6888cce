#pragma once

#include <array>

#include "fsig/files.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A small file with a secret under which a key file is encrypted, and which is hashed forward at
/// every change of that key (Cronin et al., 4.2.2). It is rewritten in place, in one of two slots
/// at a time, so that whatever a crash tears, a value that opens the key is left.
class Ratchet {
public:
    /// Which value a key file is under. Each step hashes in a new salt, so two copies of a key
    /// that each take one part for good.
    struct Position {
        std::uint64_t counter = 0;
        std::array<std::uint8_t, 16> salt{};

        friend bool operator==(const Position&, const Position&) = default;
    };

    struct Value {
        Position position;
        SecretBuffer secret;

        [[nodiscard]] static Value first();
        [[nodiscard]] Value next() const;
    };

    /// A whole new file for the key with this fingerprint.
    [[nodiscard]] static SecretBuffer contents(const Digest& key, const Value& value);

    /// Nothing if this is some other kind of file. Errors: `malformed`, `unsupported`.
    [[nodiscard]] static std::optional<RatchetInfo> describe(ByteView contents);

    /// Whether `path` leads to a ratchet file of this key.
    [[nodiscard]] static bool serves(const Path& path, const Digest& key);

    /// Opens and locks it. Errors: `storage`, `key_in_use`, `malformed`, `unsupported`;
    /// `key_mismatch` if it serves another key.
    Ratchet(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait);

    /// Errors: `rolled_back` unless `position` is the latest, or one step on.
    [[nodiscard]] Value value_at(const Position& position) const;

    /// Errors: `storage` if its name no longer leads to it, so that a step would be lost.
    void check_in_place() const;

    /// Makes `value` durable, and then erases any other. A key file under it must be durable
    /// already.
    void settle(const Value& value);

private:
    LockedFile file_;
    Digest key_;
    Value latest_;
    bool both_whole_;
};

}  // namespace fsig::detail
