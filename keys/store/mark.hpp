#pragma once

#include "keys/store/key_holder.hpp"
#include "src/state/record.hpp"

namespace fsig::detail {

/// A key's *mark*, in the state folder: the period that the key was in when its latest signing call
/// returned. A copy of the key that is in an earlier period, such as a restored backup, would sign
/// in periods that the original has left.
///
/// Only signing sets the mark, so moving or erasing a copy never harms the original.
class Mark {
public:
    /// `key` must outlive this.
    explicit Mark(const KeyHolder& key);

    /// Errors: `rolled_back` if the key may not sign in `period`.
    void check(Period period) const;

    /// Runs `sign`, unless the key is an old copy, and then puts the key's new period on disk as
    /// its mark. No other copy of the key can sign in between.
    /// Errors: those of `check`; `key_in_use` if another copy is signing for too long.
    void guard(const std::function<void()>& sign);

    /// Puts the mark past `period`, in which this copy of the key has signed and which it has left.
    void note_left(Period period);

private:
    void compare(Period period, Period mark) const;

    const KeyHolder& key_;
    std::optional<StateRecord> record_;  // none for a key that cannot have a copy
};

}  // namespace fsig::detail
