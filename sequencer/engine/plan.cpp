#include "sequencer/engine/plan.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "src/fail.hpp"

namespace fsig::detail {
namespace {

/// The smallest source that includes `target`, which is the one that needs the fewest powers.
std::size_t nearest_source(std::span<const IndexSet> sources, const IndexSet& target) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (sources[i].includes(target) && (!best || sources[i].size() < sources[*best].size())) {
            best = i;
        }
    }
    if (!best)
        fail(Errc::internal,
             "the sequencer was asked for a value that cannot be computed from its state");
    return *best;
}

}  // namespace

Plan::Plan(std::span<const IndexSet> sources, std::span<const IndexSet> targets)
    : source_count(sources.size()), outputs(targets.size()) {
    std::vector<std::vector<std::size_t>> groups(sources.size());
    for (std::size_t t = 0; t < targets.size(); ++t) {
        groups[nearest_source(sources, targets[t])].push_back(t);
    }
    for (std::size_t s = 0; s < sources.size(); ++s) {
        peel(s, sources[s], targets, std::move(groups[s]));
    }
}

std::size_t Plan::narrow(std::size_t node, const IndexSet& cover, const IndexSet& wanted) {
    IndexSet raise = cover.without(wanted);
    if (raise.empty()) return node;
    steps.push_back({node, std::move(raise)});
    return source_count + steps.size() - 1;
}

/// Makes the `group` of targets from one node, the largest first. The node is carried along,
/// narrowed to what the remaining targets need, so that they share the powers they have in common.
/// Covers halve from level to level, so the whole group costs a small multiple of the first step.
void Plan::peel(std::size_t node, IndexSet cover, std::span<const IndexSet> targets,
                std::vector<std::size_t> group) {
    std::ranges::sort(group, {}, [&](std::size_t t) { return targets[t].size(); });
    // needed[i] is the union of target i and all the smaller targets.
    std::vector<IndexSet> needed(group.size());
    for (std::size_t i = 0; i < group.size(); ++i) {
        if (i > 0) needed[i] = needed[i - 1];
        needed[i].add(targets[group[i]]);
    }
    for (std::size_t i = group.size(); i-- > 0;) {
        const IndexSet& target = targets[group[i]];
        // A level's first tuple lies within its second, which was made just before.
        if (i + 1 < group.size() && targets[group[i + 1]].includes(target)) {
            outputs[group[i]] = narrow(outputs[group[i + 1]], targets[group[i + 1]], target);
            continue;
        }
        node = narrow(node, cover, needed[i]);
        cover = std::move(needed[i]);
        outputs[group[i]] = narrow(node, cover, target);
    }
}

std::uint64_t Plan::cost() const {
    std::uint64_t total = 0;
    for (const Step& step : steps) {
        if (__builtin_add_overflow(total, step.raise.size(), &total)) {
            return std::numeric_limits<std::uint64_t>::max();
        }
    }
    return total;
}

}  // namespace fsig::detail
