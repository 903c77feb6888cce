#include "schemes/generic/seed_tree.hpp"

#include <algorithm>

#include "schemes/generic/composition.hpp"
#include "src/hash/kdf.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

std::span<std::uint8_t> slot(SecretBuffer& seeds, unsigned height) {
    return seeds.span().subspan(height * seed_bytes, seed_bytes);
}

}  // namespace

void SeedTree::own_split(std::span<std::uint8_t> child, ByteView parent, unsigned height,
                         std::uint64_t index) {
    blake2b(child, {Writer().field("fsig seed v1").u8(height).u64(index).view(), parent});
}

SeedTree::SeedTree(unsigned depth, ByteView root, Split split)
    : SeedTree(depth, std::nullopt, SecretBuffer::copy_of(root), split) {}

SeedTree SeedTree::read(unsigned depth, std::uint64_t leaf, Reader& in, Split split) {
    SeedTree tree(depth, leaf, SecretBuffer::copy_of(in.bytes(depth * seed_bytes, "the secret")),
                  split);
    for (unsigned height = 0; height < depth; ++height) {
        if (ancestor(leaf, height) % 2 == 1 &&
            sodium_is_zero(tree.held(height).data(), seed_bytes) == 0) {
            fail(Errc::malformed, "the secret holds a seed that should have been erased");
        }
    }
    return tree;
}

ByteView SeedTree::held(unsigned height) const {
    return seeds_.view().subspan(past_ ? height * seed_bytes : 0, seed_bytes);
}

unsigned SeedTree::holder_of(std::uint64_t leaf) const {
    if ((past_ && leaf <= *past_) || ancestor(leaf, depth_) != 0) {
        fail(Errc::internal, "a key was asked for a seed that it does not hold");
    }
    return past_ ? parting_height(leaf, *past_) : depth_;
}

SecretBuffer SeedTree::seed_of(unsigned height, std::uint64_t index) const {
    const std::uint64_t leaf = height < 64 ? index << height : 0;
    const unsigned top = holder_of(leaf);
    SecretBuffer seed = SecretBuffer::copy_of(held(top));
    for (unsigned h = top; h-- > height;) split_(seed.span(), seed.view(), h, ancestor(leaf, h));
    return seed;
}

void SeedTree::for_each_leaf(std::uint64_t first, std::uint64_t count,
                             const std::function<void(std::uint64_t, ByteView)>& use) const {
    // A leaf shares its path with the previous leaf down to where they branch, so only the seeds
    // below that point are derived again.
    SecretBuffer path((depth_ + 1) * seed_bytes);
    for (std::uint64_t leaf = first; leaf - first < count; ++leaf) {
        unsigned known = holder_of(leaf);
        if (leaf != first && parting_height(leaf, leaf - 1) < known) {
            known = parting_height(leaf, leaf - 1) + 1;
        } else {
            std::ranges::copy(held(known), slot(path, known).begin());
        }
        for (unsigned h = known; h-- > 0;)
            split_(slot(path, h), slot(path, h + 1), h, ancestor(leaf, h));
        use(leaf, slot(path, 0));
    }
}

SeedTree SeedTree::after(std::uint64_t leaf) const {
    const unsigned top = holder_of(leaf);
    SecretBuffer seeds(depth_ * seed_bytes);
    for (unsigned h = top + 1; h < depth_; ++h) std::ranges::copy(held(h), slot(seeds, h).begin());
    SecretBuffer node = SecretBuffer::copy_of(held(top));
    for (unsigned h = top; h-- > 0;) {
        const std::uint64_t index = ancestor(leaf, h);
        if (index % 2 == 0) split_(slot(seeds, h), node.view(), h, index + 1);
        if (h > 0) split_(node.span(), node.view(), h, index);
    }
    return {depth_, leaf, std::move(seeds), split_};
}

}  // namespace fsig::detail
