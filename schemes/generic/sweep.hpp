#pragma once

#include <memory>
#include <vector>

#include "fsig/scheme.hpp"
#include "schemes/generic/seed_tree.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

/// A Merkle tree's heights are cut into *layers* of this many. A key keeps one whole subtree of
/// each.
inline constexpr unsigned layer_height = 8;

/// The leaves of a tree: keys of one scheme, from these seeds.
struct Leaves {
    const Scheme& scheme;
    const SeedTree& seeds;
};

/// Calls `take` on this thread, in order, with `hash(index, public key)` of `count` leaves from
/// `first` on. The keys are made on all threads.
void hash_leaves(Leaves leaves, std::uint64_t first, std::uint64_t count,
                 Digest (*hash)(std::uint64_t, ByteView),
                 const std::function<void(const Digest&)>& take);

/// A subtree that is built from left to right, any number of leaves at a time. It is all public.
///
/// It keeps the leftmost subtree of each layer from height `lowest` up, and of the rest only the
/// nodes that wait for a sibling. Copies are cheap, and share the kept nodes: one that gets ahead
/// only fills in what the others would.
class Sweep {
public:
    /// Of the node (height, index), with no leaf done.
    Sweep(unsigned height, std::uint64_t index, unsigned lowest);

    /// Goes on until `done` leaves are.
    void advance(std::uint64_t done, Leaves leaves);

    [[nodiscard]] std::uint64_t done() const { return done_; }
    [[nodiscard]] std::uint64_t size() const { return std::uint64_t{1} << height_; }

    /// Of a finished sweep.
    [[nodiscard]] const Digest& root() const { return waiting_.back(); }
    /// The finished nodes that it keeps at `height`, from the left.
    [[nodiscard]] std::shared_ptr<const std::vector<Digest>> kept(unsigned height) const {
        return kept_[height - lowest_];
    }

    /// The most that `write` writes.
    [[nodiscard]] static double largest_bytes(unsigned height, unsigned lowest);
    void write(SecretWriter& out) const;
    /// Makes a new sweep into the one that was written with `done` leaves done, short of all.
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
