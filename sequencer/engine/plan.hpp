#pragma once

#include <span>
#include <vector>

#include "sequencer/engine/index_set.hpp"

namespace fsig::detail {

/// How to get values with one list of covers from values with another.
///
/// Raising a value to e_i takes i out of its cover, and that is the only move. Setup, program,
/// update and jump are all this one problem. For a move of one index the plan is SeqUpdate's,
/// power for power.
///
/// Node i is source i; after the sources, each step makes one more node.
struct Plan {
    struct Step {
        std::size_t from;  ///< an earlier node
        IndexSet raise;    ///< never empty
    };

    /// Each target must lie within some source.
    Plan(std::span<const IndexSet> sources, std::span<const IndexSet> targets);

    /// Short powers for each component, in all. It stops counting at 2^64 - 1.
    [[nodiscard]] std::uint64_t cost() const;

    std::size_t source_count;
    std::vector<Step> steps;
    std::vector<std::size_t> outputs;  ///< the node of each target

private:
    std::size_t narrow(std::size_t node, const IndexSet& cover, const IndexSet& wanted);
    void peel(std::size_t node, IndexSet cover, std::span<const IndexSet> targets,
              std::vector<std::size_t> group);
};

}  // namespace fsig::detail
