#include "sequencer/algorithms.hpp"
#include "sequencer/engine/derive.hpp"

namespace fsig::detail {

/// The given values lack exactly the exponents from `start` to T, so that range is their cover.
SequencerState seq_program(SharedInputs inputs, const Numbers& values, std::uint64_t start,
                           const Progress& progress) {
    const unsigned levels = inputs->levels;
    const IndexSet have(start, indices_for(levels) + 1 - start);
    Numbers slots = derive(*inputs, Plan({&have, 1}, covers_at(levels, start)), values,
                           values.size(), progress);
    return {std::move(inputs), start, values.size(), std::move(slots)};
}

}  // namespace fsig::detail
