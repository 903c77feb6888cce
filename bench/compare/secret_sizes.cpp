#include "bench/compare/secret_sizes.hpp"

#include "bench/rivals/paper_trees/paper_trees.hpp"
#include "schemes/generic/certified.hpp"

namespace bench {
namespace {

using fsig::Period;
using fsig::detail::layer_height;
using fsig::detail::layer_top;

/// Seeds and tree nodes both have this size.
constexpr std::size_t node_bytes = sizeof(fsig::Digest);
constexpr std::size_t length_field_bytes = 4;

/// The nodes that a sweep of a subtree keeps from height `lowest` up, once `done` leaves are built.
std::size_t kept_nodes(unsigned height, unsigned lowest, std::uint64_t done) {
    std::size_t nodes = 0;
    for (unsigned h = lowest; h < height; ++h)
        nodes += std::min(std::uint64_t{1} << (layer_top(h, height) - h), done >> h);
    return nodes;
}

std::size_t sweep_bytes(unsigned height, unsigned lowest, std::uint64_t done) {
    return node_bytes *
           (kept_nodes(height, lowest, done) + static_cast<std::size_t>(std::popcount(done)));
}

/// The seeds and nodes of an isum key that is at `leaf`.
std::size_t tree_bytes(unsigned depth, std::uint64_t leaf) {
    std::size_t bytes = node_bytes * (depth + kept_nodes(depth, 0, std::uint64_t{1} << depth));
    for (unsigned low = 0; low < depth; low += layer_height) {
        const unsigned top = layer_top(low, depth);
        const bool has_next_subtree = ((leaf >> top) + 1) >> (depth - top) == 0;
        if (has_next_subtree) bytes += sweep_bytes(top, low, leaf % (std::uint64_t{1} << top));
    }
    return bytes;
}

}  // namespace

std::size_t SecretSizes::size_of(const fsig::Scheme& scheme, std::uint64_t period) {
    const auto part = [&](const fsig::Scheme& of, std::uint64_t at) {
        return length_field_bytes + size_of(of, at);
    };
    const auto* ours = dynamic_cast<const fsig::detail::IteratedSum*>(&scheme);
    if (const auto* tree = ours != nullptr ? ours : rivals::paper_trees::our_form_of(scheme)) {
        const std::uint64_t each = tree->leaf().periods().value;
        // The paper's form holds one seed and one node for each level.
        const std::size_t levels = ours != nullptr ? tree_bytes(tree->depth(), period / each)
                                                   : 2 * node_bytes * tree->depth();
        return levels + tree->leaf().public_key_bytes() + part(tree->leaf(), period % each);
    }
    if (const auto* chain = dynamic_cast<const fsig::detail::Certified*>(&scheme)) {
        const auto place = chain->locate(Period{period});
        const fsig::Scheme& lower = chain->lower(place.epoch);
        std::size_t bytes =
            node_bytes * static_cast<std::size_t>(std::bit_width(chain->epochs() - 1)) +
            lower.public_key_bytes() + chain->upper().signature_bytes(Period{place.epoch}) +
            part(lower, place.period.value);
        if (place.epoch + 1 < chain->epochs()) bytes += part(chain->upper(), place.epoch + 1);
        if (const auto [next, done] = chain->preparation(place); next != nullptr)
            bytes += sweep_bytes(next->depth(), 0, done);
        return bytes;
    }
    std::size_t& first = first_sizes_[&scheme];
    if (first == 0) first = scheme.derive(fsig::Digest{}, {}).secret->save().size();
    return first;
}

std::size_t SecretSizes::largest_up_to(Period last) {
    // A key is largest just before the subtrees that it is building are finished, in a period whose
    // bits are nearly all ones. So climb from just before each power of two, in steps that are
    // powers of two, and take the highest point reached.
    std::size_t largest = at(Period{0});
    std::vector<std::uint64_t> starts{last.value};
    for (std::uint64_t power = 2; power != 0 && power - 2 <= last.value; power *= 2)
        starts.push_back(power - 2);
    for (std::uint64_t period : starts) {
        std::size_t size = at(Period{period});
        for (std::uint64_t from = ~period; from != period;) {
            from = period;
            for (std::uint64_t step = 1; step != 0 && step <= last.value; step *= 2) {
                for (const std::uint64_t other :
                     {from - std::min(step, from), from + std::min(step, last.value - from)}) {
                    if (const std::size_t there = at(Period{other}); there > size) {
                        size = there;
                        period = other;
                    }
                }
            }
        }
        largest = std::max(largest, size);
    }
    return largest;
}

}  // namespace bench
