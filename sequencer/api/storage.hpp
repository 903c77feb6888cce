#pragma once

#include <string_view>

#include "fsig/bytes.hpp"

namespace fsig::detail {

/// Whether `saved` is what `Sequencer::save` returned, with a checksum that matches.
[[nodiscard]] bool is_saved_sequencer(ByteView saved);

/// What a saved sequencer of any version starts with.
inline constexpr std::string_view saved_state_kind = "FSIG SEQUENCER V";

/// Where a `Sequencer` keeps its state durably. keys/stored_sequencer.cpp has the one kind.
class SequencerStorage {
public:
    SequencerStorage() = default;
    SequencerStorage(const SequencerStorage&) = delete;
    SequencerStorage& operator=(const SequencerStorage&) = delete;
    virtual ~SequencerStorage() = default;

    /// Fails if the state in memory may not be the one that is stored.
    virtual void check_usable() const = 0;
    /// Marks the start of a change, which `replace` completes.
    virtual void begin_change() = 0;
    virtual void replace(ByteView saved) = 0;
};

}  // namespace fsig::detail
