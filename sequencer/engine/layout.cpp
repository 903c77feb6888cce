#include "sequencer/engine/layout.hpp"

namespace fsig::detail {

IndexSet TupleShape::cover() const {
    // Both ranges end before the next half begins. Case 3 in section 5.1 of HW prints each range
    // one index longer, which is an error in the paper.
    const std::uint64_t half = std::uint64_t{1} << (level - 1);
    IndexSet indices(open, half);
    indices.add({closing + count, half - count});
    return indices;
}

std::vector<TupleShape> tuples_at(unsigned levels, std::uint64_t index) {
    std::vector<TupleShape> tuples;
    for (unsigned i = 1; i <= levels; ++i) {
        const std::uint64_t size = std::uint64_t{1} << i;
        if (index + size - 2 >= indices_for(levels)) break;  // case 1

        const std::uint64_t r = index % size;
        const std::uint64_t lower = index - r + size - 1;
        const std::uint64_t upper = lower + size / 2;
        if (r < size / 2) {  // case 2
            tuples.push_back({i, lower, upper, r});
            tuples.push_back({i, upper, lower, 0});
        } else {  // case 3
            tuples.push_back({i, upper, lower, r - size / 2});
        }
    }
    return tuples;
}

std::vector<IndexSet> covers_at(unsigned levels, std::uint64_t index) {
    if (index > indices_for(levels)) return {};
    std::vector<IndexSet> covers{{index, 1}};
    for (const TupleShape& tuple : tuples_at(levels, index)) covers.push_back(tuple.cover());
    return covers;
}

}  // namespace fsig::detail
