#pragma once

#include <functional>
#include <optional>

#include "src/encoding/codec.hpp"

namespace fsig::detail {

/// A binary tree of seeds with 2^depth leaves, in which each seed is derived from its parent's by a
/// one-way function. A leaf is *held* while its seed can still be derived. To hold only the leaves
/// after a given leaf, the tree stores one seed for each right-hand sibling on that leaf's path.
///
/// A node is named by its height above the leaves, and its index at that height.
class SeedTree {
public:
    /// Derives the seed of the node (height, index) from its parent's. `child` may be `parent`.
    using Split = void (*)(std::span<std::uint8_t> child, ByteView parent, unsigned height,
                           std::uint64_t index);
    static void own_split(std::span<std::uint8_t> child, ByteView parent, unsigned height,
                          std::uint64_t index);

    /// A tree that holds all its leaves.
    SeedTree(unsigned depth, ByteView root, Split split = own_split);
    /// Reads, from the output of `saved()`, a tree that holds the leaves after `leaf`.
    /// Errors: `malformed`.
    [[nodiscard]] static SeedTree read(unsigned depth, std::uint64_t leaf, Reader& in,
                                       Split split = own_split);

    /// The stored seeds: for each height from 0 up, the right-hand sibling's seed, or zeros if
    /// there is none. The tree must have come from `after` or `read`.
    [[nodiscard]] ByteView saved() const { return seeds_.view(); }

    /// The seed of a node whose leaves are all still held.
    [[nodiscard]] SecretBuffer seed_of(unsigned height, std::uint64_t index) const;

    /// Calls `use(leaf, seed)` for `count` leaves in order, starting at `first`. All must be held.
    void for_each_leaf(std::uint64_t first, std::uint64_t count,
                       const std::function<void(std::uint64_t, ByteView)>& use) const;

    /// A copy of the tree that holds only the leaves after `leaf`. This tree must hold `leaf`.
    [[nodiscard]] SeedTree after(std::uint64_t leaf) const;

    /// The height of the largest node above the held leaf `leaf` whose leaves are all held.
    [[nodiscard]] unsigned holder_of(std::uint64_t leaf) const;

private:
    SeedTree(unsigned depth, std::optional<std::uint64_t> past, SecretBuffer seeds, Split split)
        : depth_(depth), past_(past), seeds_(std::move(seeds)), split_(split) {}

    [[nodiscard]] ByteView held(unsigned height) const;

    unsigned depth_;
    // The last leaf that was erased. If there is none, `seeds_` is the root's seed.
    std::optional<std::uint64_t> past_;
    SecretBuffer seeds_;
    Split split_;
};

}  // namespace fsig::detail
