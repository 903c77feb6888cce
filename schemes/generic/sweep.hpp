#pragma once

#include <memory>
#include <vector>

#include "fsig/scheme.hpp"
#include "schemes/generic/seed_tree.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

/// A Merkle tree is cut horizontally into *layers* of this height. A key keeps one whole subtree of
/// each layer.
inline constexpr unsigned layer_height = 8;

/// The leaves of a tree: keys of one scheme, from these seeds.
struct Leaves {
    const Scheme& scheme;
    const SeedTree& seeds;
};

/// Makes the public keys of `count` leaves, starting at `first`, on all threads. Passes
/// `hash(index, public key)` of each to `take`, in order and on the calling thread.
void hash_leaves(Leaves leaves, std::uint64_t first, std::uint64_t count,
                 Digest (*hash)(std::uint64_t, ByteView),
                 const std::function<void(const Digest&)>& take);

/// A *sweep* builds a subtree from left to right, any number of leaves at a time. It holds only
/// public values.
///
/// From height `lowest` up, it keeps the leftmost subtree of each layer. Of the other nodes, it
/// keeps only those that still wait for a sibling. Copies are cheap, because they share the kept
/// nodes. That is safe, since a copy that gets ahead writes only the values that the others would
/// write later.
class Sweep {
public:
    /// Starts a sweep of the subtree under the node (height, index).
    Sweep(unsigned height, std::uint64_t index, unsigned lowest);

    /// Builds leaves until `done` of them are finished in all.
    void advance(std::uint64_t done, Leaves leaves);

    [[nodiscard]] std::uint64_t done() const { return done_; }
    [[nodiscard]] std::uint64_t size() const { return std::uint64_t{1} << height_; }

    /// The subtree's root. The sweep must be finished.
    [[nodiscard]] const Digest& root() const { return waiting_.back(); }
    /// The finished nodes that it keeps at `height`, from the left.
    [[nodiscard]] std::shared_ptr<const std::vector<Digest>> kept(unsigned height) const {
        return kept_[height - lowest_];
    }

    /// The most that `write` writes.
    [[nodiscard]] static double largest_bytes(unsigned height, unsigned lowest);
    void write(SecretWriter& out) const;
    /// Restores what `write` wrote when `done` leaves were finished. This sweep must be new, and
    /// `done` must be less than `size()`.
    void read(std::uint64_t done, Reader& in);

private:
    void add(Digest node);

    unsigned height_;
    std::uint64_t first_leaf_;
    unsigned lowest_;
    std::uint64_t done_ = 0;
    std::vector<Digest> waiting_;  // a node for each set bit of done_, the highest first
    std::vector<std::shared_ptr<std::vector<Digest>>> kept_;
};

/// The height of the root of the layer that `height` is in, in a tree of this depth.
[[nodiscard]] constexpr unsigned layer_top(unsigned height, unsigned depth) {
    return std::min(depth, height / layer_height * layer_height + layer_height);
}

}  // namespace fsig::detail
