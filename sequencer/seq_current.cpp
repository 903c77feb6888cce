#include "sequencer/algorithms.hpp"
#include "src/arith/powers.hpp"

namespace fsig::detail {

/// The state keeps the current root ready in its first slot.
LimbView seq_current(const SequencerState& state, std::size_t component) {
    return state.values[component];
}

Numbers raise_current(const SequencerState& state, LimbView exponent, Secrecy secrecy) {
    std::vector<LimbView> roots;
    for (std::size_t j = 0; j < state.len; ++j) roots.push_back(seq_current(state, j));
    Numbers raised = state.inputs->modulus.residues(state.len, secrecy);
    powers(state.inputs->modulus, raised, roots, exponent);
    return raised;
}

}  // namespace fsig::detail
