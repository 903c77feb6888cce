#pragma once

#include "sequencer/engine/state.hpp"

/// A sequencer's state as bytes, for `Sequencer::save` and `load`. docs/format.md has the format.
namespace fsig::detail {

[[nodiscard]] SecretBuffer save_state(const SequencerState& state);

/// Errors: `malformed`, also for a state with another N, T or H; `unsupported`.
[[nodiscard]] SequencerState load_state(SharedInputs inputs, ByteView saved);

}  // namespace fsig::detail
