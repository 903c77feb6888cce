#pragma once

#include "sequencer/engine/state.hpp"

/// A sequencer's state as bytes, for `Sequencer::save` and `load`. docs/format.md has the format.
namespace fsig::detail {

[[nodiscard]] SecretBuffer save_state(const SequencerState& state);

/// Errors: `malformed` if the state is damaged, or was saved with another N, T or H; `unsupported`
/// if it needs a newer fsig.
[[nodiscard]] SequencerState load_state(SharedInputs inputs, ByteView saved);

}  // namespace fsig::detail
