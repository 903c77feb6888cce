#pragma once

#include "fsig/scheme.hpp"
#include "src/os/key_work.hpp"

namespace fsig::detail {

/// What the library's own schemes can say beyond `Scheme`, whose virtual functions are fixed by the
/// programs that implement it.
class OwnScheme : public Scheme {
public:
    /// No `KeyState::save` gives more, in any period.
    [[nodiscard]] virtual double largest_secret_bytes() const = 0;
    /// How much lower that bound is for a key that never passes period `last`. Periods stop at
    /// 2^64 - 1, so the upper parts of a long product never get far.
    [[nodiscard]] virtual double bytes_saved_by_stopping(Period /*last*/) const { return 0; }
    /// Whether making a key adds to the `KeyWork` as it goes.
    [[nodiscard]] virtual bool counts_its_work() const { return true; }
};

/// A program's own scheme cannot say, and counts as 0.
[[nodiscard]] inline double largest_secret_bytes_of(const Scheme& scheme) {
    const auto* own = dynamic_cast<const OwnScheme*>(&scheme);
    return own != nullptr ? own->largest_secret_bytes() : 0;
}

[[nodiscard]] inline double bytes_saved_by_stopping(const Scheme& scheme, Period last) {
    const auto* own = dynamic_cast<const OwnScheme*>(&scheme);
    return own != nullptr && last.value < scheme.periods().value - 1
               ? own->bytes_saved_by_stopping(last)
               : 0;
}

/// Adds `count` new keys of `scheme` to the `KeyWork`, unless it has done so itself.
inline void count_keys_made(const Scheme& scheme, std::uint64_t count = 1) {
    if (KeyWork::current() == nullptr) return;
    if (const auto* own = dynamic_cast<const OwnScheme*>(&scheme);
        own == nullptr || !own->counts_its_work())
        KeyWork::add(static_cast<double>(count) * scheme.estimate().keygen_seconds);
}

}  // namespace fsig::detail
