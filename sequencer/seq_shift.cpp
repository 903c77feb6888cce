#include "sequencer/algorithms.hpp"
#include "src/arith/secret_powers.hpp"

namespace fsig::detail {

namespace {

/// Raises component j of every slot to z_j, or the only component to every z_j.
Numbers raise_slots(const Modulus& modulus, const Numbers& slots, std::size_t len,
                    std::span<const LimbView> z, std::size_t z_bits, const Progress& progress) {
    Numbers raised = modulus.residues(slots.size() / len * z.size(), Secrecy::secret);
    if (len == 1) {
        secret_power_grid(modulus, raised.spans(), slots.views(), slots.secrecy(), z, z_bits,
                          progress);
    } else {
        std::vector<LimbView> each(slots.size());
        for (std::size_t i = 0; i < each.size(); ++i) each[i] = z[i % len];
        secret_powers(modulus, raised.spans(), slots.views(), each, z_bits);
    }
    return raised;
}

}  // namespace

/// Powers commute, so raising every stored number to z gives the state of v^z.
SequencerState seq_shift(const SequencerState& state, std::span<const LimbView> z,
                         std::size_t z_bits, const Progress& progress) {
    const auto raise = [&](const Numbers& slots) {
        return raise_slots(state.inputs->modulus, slots, state.len, z, z_bits, progress);
    };
    // At index 1, half of the slots are the blocks, and each of the others is one short power away
    // from a block. So only the blocks need the long powers.
    if (state.index == 1)
        return seq_setup_from_blocks(state.inputs, raise(blocks_of(state)), z.size());
    return {state.inputs, state.index, z.size(), raise(state.values)};
}

}  // namespace fsig::detail
