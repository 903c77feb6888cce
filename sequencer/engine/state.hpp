#pragma once

#include <memory>
#include <span>

#include "sequencer/engine/layout.hpp"
#include "sequencer/engine/public_inputs.hpp"

namespace fsig::detail {

/// A sequencer's state at one index: `len` residues for each slot of `covers_at`.
/// Arguments are taken on trust. No failed call changes the state.
class SequencerState {
public:
    using Shared = std::shared_ptr<const Sequence>;

    /// Component j of slot i is values[i * len + j].
    SequencerState(Shared sequence, std::uint64_t index, std::size_t len, Numbers values)
        : sequence_(std::move(sequence)), index_(index), len_(len), values_(std::move(values)) {}

    /// SeqProgram, and with a `start` of 1 SeqSetup.
    [[nodiscard]] static SequencerState program(Shared sequence, const Numbers& values,
                                                std::uint64_t start, const Progress& progress);

    /// The state at index 1, from `len` values for each level that cover its `level_block`: those
    /// that SeqSetup calls w.
    [[nodiscard]] static SequencerState from_blocks(Shared sequence, const Numbers& blocks,
                                                    std::size_t len);

    /// Those values again, from a state at index 1.
    [[nodiscard]] Numbers blocks() const;

    /// SeqShift, with an exponent for each component, or any number if there is one component.
    [[nodiscard]] SequencerState shifted(std::span<const LimbView> exponents,
                                         std::size_t exponent_bits,
                                         const Progress& progress = {}) const;

    /// SeqUpdate, as many times as it takes.
    void jump_to(std::uint64_t target, const Progress& progress);

    /// SeqCurrent.
    [[nodiscard]] LimbView root(std::size_t component) const { return values_[component]; }

    /// Each current root raised to a public exponent. With e_t, these are the public elements.
    [[nodiscard]] Numbers raised_roots(LimbView exponent, Secrecy secrecy) const;

    /// A copy of one slot's components, each as long as N.
    [[nodiscard]] std::vector<SecretBuffer> exported(std::size_t slot) const;

    [[nodiscard]] const Sequence& sequence() const { return *sequence_; }
    [[nodiscard]] std::uint64_t index() const { return index_; }
    [[nodiscard]] std::size_t len() const { return len_; }
    [[nodiscard]] const Numbers& values() const { return values_; }

private:
    [[nodiscard]] Numbers raise(const Numbers& slots, std::span<const LimbView> exponents,
                                std::size_t exponent_bits, const Progress& progress) const;

    Shared sequence_;
    std::uint64_t index_;
    std::size_t len_;
    Numbers values_;
};

}  // namespace fsig::detail
