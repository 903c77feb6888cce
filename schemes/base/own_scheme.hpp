#pragma once

#include "fsig/scheme.hpp"
#include "src/os/key_work.hpp"

namespace fsig::detail {

/// How many keys are made together. More would gain little speed, and take more locked memory.
inline constexpr std::size_t keys_at_once = 64;

/// The base class of the library's own schemes. It adds queries that only the library asks.
class OwnScheme : public Scheme {
public:
    /// An upper bound on the size of `KeyState::save`, over all periods.
    [[nodiscard]] virtual double largest_secret_bytes() const = 0;
    /// How much lower that bound is for a key that never passes period `last`. This matters because
    /// a key has at most 2^64 - 1 periods, so the upper keys of a long product use only their first
    /// few.
    [[nodiscard]] virtual double bytes_saved_by_stopping(Period /*last*/) const { return 0; }
    /// Whether key generation reports its own progress to the current `KeyWork`.
    [[nodiscard]] virtual bool counts_its_work() const { return true; }
    /// The keys that `derive` gives for these seeds, if they can share work. Otherwise it returns
    /// none.
    [[nodiscard]] virtual std::vector<KeyPair> derive_together(
        std::span<const ByteView> /*seeds*/) const {
        return {};
    }
};

/// The scheme's `largest_secret_bytes`, or 0 for a program's own scheme, which has no such bound.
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

/// Adds the cost of making `count` keys of `scheme` to the current `KeyWork`, unless the scheme
/// reports its own progress.
inline void count_keys_made(const Scheme& scheme, std::uint64_t count = 1) {
    if (KeyWork::current() == nullptr) return;
    if (const auto* own = dynamic_cast<const OwnScheme*>(&scheme);
        own == nullptr || !own->counts_its_work())
        KeyWork::add(static_cast<double>(count) * scheme.estimate().keygen_seconds);
}

}  // namespace fsig::detail
