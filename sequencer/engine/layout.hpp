#pragma once

#include <cstdint>
#include <vector>

#include "sequencer/engine/index_set.hpp"

/// The shape of a sequencer's state, which depends on the index alone. Section 5.1 of HW gives it
/// case by case.
///
/// Every stored value is v raised to all the exponents except those of a set R of indices. The
/// value *covers* R: the root of an index in R can be computed from it, and the root of any other
/// cannot.
namespace fsig::detail {

/// T, the number of indices of a sequencer with this many levels.
[[nodiscard]] constexpr std::uint64_t indices_for(unsigned levels) {
    // NOLINTNEXTLINE(clang-analyzer-core.BitwiseShift): a sequencer has from 1 to 62 levels
    return (std::uint64_t{2} << levels) - 2;
}

/// A level's *block*: the indices whose roots come from that level of the state at index 1. For
/// example, level 1 has indices 1 and 2, and level 2 has 3 to 6.
[[nodiscard]] inline IndexSet level_block(unsigned level) {
    return {indices_for(level - 1) + 1, std::uint64_t{1} << level};
}

/// A *tuple*, one member of the paper's set S_level, without its values. The fields are the
/// paper's.
struct TupleShape {
    unsigned level;
    std::uint64_t open;
    std::uint64_t closing;
    std::uint64_t count;

    /// The set R that the tuple's values cover.
    [[nodiscard]] IndexSet cover() const;
};

/// The tuples at `index`, which is from 1 to T + 1. They are sorted by level and then by `open`.
[[nodiscard]] std::vector<TupleShape> tuples_at(unsigned levels, std::uint64_t index);

/// The cover of each *slot* of the state: first the current root's, then each tuple's. The list is
/// empty at index T + 1.
[[nodiscard]] std::vector<IndexSet> covers_at(unsigned levels, std::uint64_t index);

}  // namespace fsig::detail
