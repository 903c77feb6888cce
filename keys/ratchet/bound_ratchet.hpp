#pragma once

#include "keys/ratchet/ratchet.hpp"
#include "keys/ratchet/store.hpp"

namespace fsig::detail {

/// A ratchet in a store. It locks the store only for each change.
class BoundRatchet final : public Ratchet {
public:
    BoundRatchet(const RatchetLink& link, const Path& key_file, Clock clock);

    /// Fails in a copy of the store, and once the TPM's steps have been failing for a day.
    void check_can_change(Step step) override;
    void settle(const RatchetValue& value, Step step) override;
    void keep_up() override;

private:
    [[nodiscard]] const StoreEntry& entry_in(const Store& store) const;

    RatchetTag tag_;
    Path key_file_;
    Clock clock_;
    StoreMemory memory_;
    Time looked_{};
};

}  // namespace fsig::detail
