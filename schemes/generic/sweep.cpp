#include "schemes/generic/sweep.hpp"

#include <algorithm>
#include <bit>

#include "schemes/generic/composition.hpp"

namespace fsig::detail {

void hash_leaves(Leaves leaves, std::uint64_t first, std::uint64_t count,
                 Digest (*hash)(std::uint64_t, ByteView),
                 const std::function<void(const Digest&)>& take) {
    // Each task is long enough to be worth waking a thread for. The leaves are made in rounds, so
    // that few hashes are held at once.
    constexpr double task_seconds = 1.6e-4;
    constexpr std::uint64_t round_leaves = 1 << 14;
    const auto each = static_cast<std::uint64_t>(
        std::clamp(task_seconds / leaves.scheme.estimate().keygen_seconds, 1.0, 256.0));
    std::vector<Digest> hashes;
    for (; count > 0; first += hashes.size(), count -= hashes.size()) {
        hashes.resize(std::min(count, round_leaves));
        parallel_for((hashes.size() + each - 1) / each, [&](std::size_t task) {
            const std::uint64_t size = std::min(each, hashes.size() - task * each);
            leaves.seeds.for_each_leaf(
                first + task * each, size, [&](std::uint64_t leaf, ByteView seed) {
                    hashes[leaf - first] = hash(leaf, leaves.scheme.derive_public(seed));
                });
            count_keys_made(leaves.scheme, size);
        });
        std::ranges::for_each(hashes, take);
    }
}

Sweep::Sweep(unsigned height, std::uint64_t index, unsigned lowest)
    : height_(height), first_leaf_(index << height), lowest_(lowest) {
    for (unsigned h = lowest; h < height; ++h) {
        kept_.push_back(
            std::make_shared<std::vector<Digest>>(std::size_t{1} << (layer_top(h, height) - h)));
    }
}

void Sweep::advance(std::uint64_t done, Leaves leaves) {
    hash_leaves(leaves, first_leaf_ + done_, done - done_, leaf_hash,
                [this](const Digest& leaf) { add(leaf); });
}

void Sweep::add(Digest node) {
    const std::uint64_t place = done_++;
    for (unsigned h = 0; h < height_; ++h) {
        if (h >= lowest_ && place >> h < kept_[h - lowest_]->size())
            (*kept_[h - lowest_])[place >> h] = node;
        if ((place >> h) % 2 == 0) break;
        node = node_hash(h + 1, (first_leaf_ + place) >> (h + 1), waiting_.back(), node);
        waiting_.pop_back();
    }
    waiting_.push_back(node);
}

double Sweep::largest_bytes(unsigned height, unsigned lowest) {
    std::size_t nodes = height;  // the nodes that wait for a sibling
    for (unsigned h = lowest; h < height; ++h)
        nodes += std::size_t{1} << (layer_top(h, height) - h);
    return static_cast<double>(nodes * sizeof(Digest));
}

void Sweep::write(SecretWriter& out) const {
    for (const Digest& node : waiting_) out.bytes(node);
    for (unsigned h = lowest_; h < height_; ++h) {
        const std::vector<Digest>& nodes = *kept_[h - lowest_];
        for (std::size_t i = 0; i < nodes.size() && i < done_ >> h; ++i) out.bytes(nodes[i]);
    }
}

void Sweep::read(std::uint64_t done, Reader& in) {
    done_ = done;
    waiting_.resize(static_cast<std::size_t>(std::popcount(done)));
    for (Digest& node : waiting_) node = in.array<sizeof(Digest)>("the secret");
    for (unsigned h = lowest_; h < height_; ++h) {
        std::vector<Digest>& nodes = *kept_[h - lowest_];
        for (std::size_t i = 0; i < nodes.size() && i < done_ >> h; ++i) {
            nodes[i] = in.array<sizeof(Digest)>("the secret");
        }
    }
}

}  // namespace fsig::detail
