#pragma once

#include "keys/ratchet/ratchet.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A ratchet in a file of its own, open and locked. The file is rewritten in place, one of its two
/// slots at a time, so a torn write always leaves a value that opens the key.
class RatchetFile final : public Ratchet {
public:
    /// Whether `path` leads to a ratchet file of this key.
    [[nodiscard]] static bool serves(const Path& path, const Digest& key);

    /// Errors: also `key_mismatch` if it serves another key.
    RatchetFile(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait);

    /// Fails if the file has been moved or replaced.
    void check_can_change(Step step) override;
    void settle(const RatchetValue& value, Step step) override;

    [[nodiscard]] bool is_at(const RatchetPosition& position) const {
        return latest().position == position;
    }

private:
    LockedFile file_;
    Digest key_;
    bool both_whole_;
};

}  // namespace fsig::detail
