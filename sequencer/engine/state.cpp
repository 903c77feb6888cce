#include "sequencer/engine/state.hpp"

#include <algorithm>

#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/secret/scrub.hpp"

namespace fsig::detail {

SequencerState SequencerState::program(Shared sequence, const Numbers& values, std::uint64_t start,
                                       const Progress& progress) {
    const unsigned levels = sequence->levels;
    const IndexSet all(start, indices_for(levels) + 1 - start);
    Numbers slots =
        sequence->derive({{&all, 1}, covers_at(levels, start)}, values, values.size(), progress);
    return {std::move(sequence), start, values.size(), std::move(slots)};
}

SequencerState SequencerState::from_blocks(Shared sequence, const Numbers& blocks,
                                           std::size_t len) {
    std::vector<IndexSet> covers;
    for (unsigned i = 1; i <= sequence->levels; ++i) covers.push_back(level_block(i));
    Numbers slots = sequence->derive({covers, covers_at(sequence->levels, 1)}, blocks, len, {});
    return {std::move(sequence), 1, len, std::move(slots)};
}

Numbers SequencerState::blocks() const {
    // At index 1, w is each level's last tuple: slot 1 for level 1, and every second slot after.
    Numbers blocks = sequence_->modulus.residues(sequence_->levels * len_, values_.secrecy());
    for (std::size_t i = 0; i < blocks.size(); ++i) {
        std::ranges::copy(values_[(2 * (i / len_) + 1) * len_ + i % len_], blocks[i].begin());
    }
    return blocks;
}

Numbers SequencerState::raise(const Numbers& slots, std::span<const LimbView> exponents,
                              std::size_t exponent_bits, const Progress& progress) const {
    const Modulus& modulus = sequence_->modulus;
    Numbers raised = modulus.residues(slots.size() / len_ * exponents.size(), Secrecy::secret);
    if (len_ == 1) {
        secret_power_grid(modulus, raised.spans(), slots.views(), slots.secrecy(), exponents,
                          exponent_bits, progress);
    } else {
        std::vector<LimbView> each(slots.size());
        for (std::size_t i = 0; i < each.size(); ++i) each[i] = exponents[i % len_];
        secret_powers(modulus, raised.spans(), slots.views(), each, exponent_bits);
    }
    return raised;
}

SequencerState SequencerState::shifted(std::span<const LimbView> exponents,
                                       std::size_t exponent_bits, const Progress& progress) const {
    // Half the state at index 1 is one short power away from the other half. Powers commute, so
    // only that other half needs the long ones.
    if (index_ == 1) {
        return from_blocks(sequence_, raise(blocks(), exponents, exponent_bits, progress),
                           exponents.size());
    }
    return {sequence_, index_, exponents.size(),
            raise(values_, exponents, exponent_bits, progress)};
}

void SequencerState::jump_to(std::uint64_t target, const Progress& progress) {
    const unsigned levels = sequence_->levels;
    values_ = sequence_->derive({covers_at(levels, index_), covers_at(levels, target)}, values_,
                                len_, progress);
    index_ = target;
}

Numbers SequencerState::raised_roots(LimbView exponent, Secrecy secrecy) const {
    std::vector<LimbView> roots;
    for (std::size_t j = 0; j < len_; ++j) roots.push_back(root(j));
    Numbers raised = sequence_->modulus.residues(len_, secrecy);
    powers(sequence_->modulus, raised, roots, exponent);
    return raised;
}

std::vector<SecretBuffer> SequencerState::exported(std::size_t slot) const {
    const ScrubOnExit scrub;
    std::vector<SecretBuffer> copies;
    for (std::size_t j = 0; j < len_; ++j)
        to_big_endian(copies.emplace_back(sequence_->modulus.bytes()).span(),
                      values_[slot * len_ + j]);
    return copies;
}

}  // namespace fsig::detail
