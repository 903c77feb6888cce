#pragma once

#include <vector>

#include "fsig/sequencer.hpp"
#include "sequencer/engine/state.hpp"
#include "src/access.hpp"

namespace test {

/// A member of the paper's set S_level.
struct Tuple {
    unsigned level;
    std::uint64_t open;
    std::uint64_t closing;
    std::uint64_t count;
    std::vector<fsig::SecretBuffer> values;
};

/// By level and then by `open`.
inline std::vector<Tuple> tuples_of(const fsig::Sequencer& sequencer) {
    using namespace fsig::detail;
    const SequencerState& state = Access::state(sequencer);
    std::vector<Tuple> tuples;
    for (const auto& [level, open, closing, count] :
         tuples_at(state.sequence().levels, state.index()))
        tuples.push_back({level, open, closing, count, state.exported(tuples.size() + 1)});
    return tuples;
}

}  // namespace test
