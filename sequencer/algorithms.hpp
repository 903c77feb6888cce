#pragma once

#include <span>

#include "sequencer/engine/state.hpp"

/// The five algorithms of the RSA sequencer (Hohenberger and Waters, or *HW*, section 5). Each is
/// in a file of its own beside this one. reference/sequencer.cpp has the same five, as the paper
/// writes them.
///
/// Take a value v mod N, and an exponent e_i = H(i) for each index i from 1 to T. The *root* of
/// index t is v raised to all the exponents except e_t. A sequencer yields the roots in order. Its
/// state has at most 2 lg T numbers, and no earlier root can be computed from it.
///
/// The paper treats each algorithm separately. Here they share one idea. Every stored number is v
/// raised to all the exponents outside some set of indices, called its *cover*, and the covers
/// depend only on the current index (engine/layout.hpp). So an algorithm says which covers it has
/// and which it wants, and `derive` raises the numbers from the first to the second. A *short
/// power* is an exponentiation by one e_i, and a *long power* is one by a number about as long as
/// N.
///
/// The folder setup/ is not SeqSetup. It makes the parameters of the HW signature schemes.
///
/// A state can follow `len` values v at once; each is one *component*. These functions do not check
/// their arguments. `fsig::Sequencer`, in api/, does that.
namespace fsig::detail {

/// SeqSetup: the state at index 1, with a component for each of `values`.
[[nodiscard]] SequencerState seq_setup(SharedInputs inputs, const Numbers& values,
                                       const Progress& progress);

/// SeqUpdate: moves the state on to index `target`, and wipes the old state. The paper moves by one
/// index at a time. If it throws, the state has not changed.
void seq_update(SequencerState& state, std::uint64_t target, const Progress& progress);

/// The same, but it leaves the old state as it is.
[[nodiscard]] SequencerState seq_updated(const SequencerState& state, std::uint64_t target,
                                         const Progress& progress);

/// SeqCurrent: the root of the current index, for one component.
[[nodiscard]] LimbView seq_current(const SequencerState& state, std::size_t component);

/// SeqShift: the state that the values v_j^(z_j) would have led to. It takes one secret exponent
/// z_j for each component. A state with one component takes any number, and gets a component for
/// each.
[[nodiscard]] SequencerState seq_shift(const SequencerState& state, std::span<const LimbView> z,
                                       std::size_t z_bits, const Progress& progress = {});

/// SeqProgram: the state at index `start`. Each of `values` is a v that has already been raised to
/// the exponents of all earlier indices.
[[nodiscard]] SequencerState seq_program(SharedInputs inputs, const Numbers& values,
                                         std::uint64_t start, const Progress& progress);

/// The last step of SeqSetup, for a caller that has a quicker way to compute each level's w: the
/// value that covers that level's block of indices. `blocks` has `len` numbers for each level.
[[nodiscard]] SequencerState seq_setup_from_blocks(SharedInputs inputs, const Numbers& blocks,
                                                   std::size_t len);

/// The inverse of `seq_setup_from_blocks`, for a state at index 1.
[[nodiscard]] Numbers blocks_of(const SequencerState& state);

/// Each component's current root, raised to a public exponent. With e_t as the exponent, the result
/// is v raised to all the exponents, which HW's schemes use as the public key.
[[nodiscard]] Numbers raise_current(const SequencerState& state, LimbView exponent,
                                    Secrecy secrecy);

}  // namespace fsig::detail
