#pragma once

#include <cstdint>
#include <vector>

#include "sequencer/engine/index_set.hpp"

/// The shape of a sequencer's state, which depends on the index alone (HW 5.1).
///
/// Every stored value is v raised to all the exponents except those of a set R. It *covers* R: the
/// root of an index in R follows from it, and the root of an index outside R does not.
namespace fsig::detail {

/// T.
[[nodiscard]] constexpr std::uint64_t indices_for(unsigned levels) {
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a sequencer has from 1 to 62 levels
    return (std::uint64_t{2} << levels) - 2;
}

/// The indices whose roots come from level `level` of the state at index 1.
[[nodiscard]] inline IndexSet level_block(unsigned level) {
    return {indices_for(level - 1) + 1, std::uint64_t{1} << level};
}

/// A member of S_level, without its values.
struct TupleShape {
    unsigned level;
    std::uint64_t open;
    std::uint64_t closing;
    std::uint64_t count;

    /// R.
    [[nodiscard]] IndexSet cover() const;
};

/// The tuples at `index`, from 1 to T + 1, by level and then by `open`.
[[nodiscard]] std::vector<TupleShape> tuples_at(unsigned levels, std::uint64_t index);

/// What each *slot* of the state covers: the current root, then the tuples. None at T + 1.
[[nodiscard]] std::vector<IndexSet> covers_at(unsigned levels, std::uint64_t index);

}  // namespace fsig::detail
