#pragma once

#include <functional>
#include <optional>

#include "src/encoding/codec.hpp"

namespace fsig::detail {

/// Seeds for 2^depth leaves, split one way from a root, of which only those after some leaf are
/// still held: one seed for each right-hand sibling on that leaf's path.
///
/// A node is named by its height above the leaves, and its index at that height.
class SeedTree {
public:
    /// Derives the seed of the node (height, index) from its parent's. `child` may be `parent`.
    using Split = void (*)(std::span<std::uint8_t> child, ByteView parent, unsigned height,
                           std::uint64_t index);
    static void own_split(std::span<std::uint8_t> child, ByteView parent, unsigned height,
                          std::uint64_t index);

    /// All the leaves.
    SeedTree(unsigned depth, ByteView root, Split split = own_split);
    /// Those after `leaf`, from `saved()`. Errors: `malformed`.
    [[nodiscard]] static SeedTree read(unsigned depth, std::uint64_t leaf, Reader& in,
                                       Split split = own_split);

    /// Of a tree that is past some leaf: for each height from 0 up, the sibling's seed or zeros.
    [[nodiscard]] ByteView saved() const { return seeds_.view(); }

    /// The seed of a node whose leaves are all still held.
    [[nodiscard]] SecretBuffer seed_of(unsigned height, std::uint64_t index) const;

    /// Calls `use` with each of `count` held leaves from `first` on, in order, and its seed.
    void for_each_leaf(std::uint64_t first, std::uint64_t count,
                       const std::function<void(std::uint64_t, ByteView)>& use) const;

    /// The tree with the held leaf `leaf`, and all before it, gone.
    [[nodiscard]] SeedTree after(std::uint64_t leaf) const;

    /// The height of the largest node above the held leaf `leaf` whose leaves are all held.
    [[nodiscard]] unsigned holder_of(std::uint64_t leaf) const;

private:
    SeedTree(unsigned depth, std::optional<std::uint64_t> past, SecretBuffer seeds, Split split)
        : depth_(depth), past_(past), seeds_(std::move(seeds)), split_(split) {}

    [[nodiscard]] ByteView held(unsigned height) const;

    unsigned depth_;
    std::optional<std::uint64_t> past_;  // without it, seeds_ is the root
    SecretBuffer seeds_;
    Split split_;
};

}  // namespace fsig::detail
