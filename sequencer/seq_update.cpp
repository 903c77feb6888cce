#include "sequencer/algorithms.hpp"
#include "sequencer/engine/derive.hpp"

namespace fsig::detail {

/// For a move of one index, the plan is the paper's: one short power for each level. For a longer
/// move, it skips the tuples that would only be discarded on the way.
SequencerState seq_updated(const SequencerState& state, std::uint64_t target,
                           const Progress& progress) {
    const unsigned levels = state.inputs->levels;
    Plan plan(covers_at(levels, state.index), covers_at(levels, target));
    return {state.inputs, target, state.len,
            derive(*state.inputs, std::move(plan), state.values, state.len, progress)};
}

void seq_update(SequencerState& state, std::uint64_t target, const Progress& progress) {
    // The assignment wipes the old values, and happens only once all the new ones exist.
    state = seq_updated(state, target, progress);
}

}  // namespace fsig::detail
