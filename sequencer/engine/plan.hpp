#pragma once

#include <span>
#include <vector>

#include "sequencer/engine/index_set.hpp"

namespace fsig::detail {

/// A list of exponentiations that turns values with one list of covers, the *sources*, into values
/// with another, the *targets*. layout.hpp defines a cover.
///
/// Raising a value to e_i takes i out of its cover, and that is the only operation. SeqSetup,
/// SeqProgram, SeqUpdate and a jump over many indices are all cases of this one problem. For a move
/// of one index the plan is SeqUpdate's, power for power.
///
/// The values are numbered as *nodes*. Node i is source i; after the sources, each step makes one
/// more node.
struct Plan {
    struct Step {
        std::size_t from;  ///< the earlier node that this step raises
        IndexSet raise;    ///< the indices whose exponents it is raised to; never empty
    };

    /// Each target must be a subset of some source.
    Plan(std::span<const IndexSet> sources, std::span<const IndexSet> targets);

    /// The total number of short powers that the plan takes for each component, capped at 2^64 - 1.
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
