#include <algorithm>
#include "sequencer/algorithms.hpp"
#include "sequencer/engine/derive.hpp"

namespace fsig::detail {

/// No exponent comes before index 1, so SeqSetup is SeqProgram with a start of 1.
SequencerState seq_setup(SharedInputs inputs, const Numbers& values, const Progress& progress) {
    return seq_program(std::move(inputs), values, 1, progress);
}

SequencerState seq_setup_from_blocks(SharedInputs inputs, const Numbers& blocks, std::size_t len) {
    std::vector<IndexSet> have;
    for (unsigned i = 1; i <= inputs->levels; ++i) have.push_back(level_block(i));
    Numbers slots = derive(*inputs, Plan(have, covers_at(inputs->levels, 1)), blocks, len, {});
    return {std::move(inputs), 1, len, std::move(slots)};
}

Numbers blocks_of(const SequencerState& state) {
    // At index 1, w is each level's last tuple: slot 1 for level 1, and every second slot after.
    const std::size_t len = state.len;
    Numbers blocks =
        state.inputs->modulus.residues(state.inputs->levels * len, state.values.secrecy());
    for (std::size_t i = 0; i < blocks.size(); ++i)
        std::ranges::copy(state.values[(2 * (i / len) + 1) * len + i % len], blocks[i].begin());
    return blocks;
}

}  // namespace fsig::detail
