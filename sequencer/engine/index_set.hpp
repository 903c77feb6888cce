#pragma once

#include <cstdint>
#include <vector>

namespace fsig::detail {

/// A set of indices, stored as a few ranges of consecutive indices.
class IndexSet {
public:
    IndexSet() = default;
    /// The `count` indices from `first` up.
    IndexSet(std::uint64_t first, std::uint64_t count);

    [[nodiscard]] bool empty() const { return runs_.empty(); }
    [[nodiscard]] std::uint64_t size() const;
    [[nodiscard]] bool includes(const IndexSet& other) const;

    void add(const IndexSet& other);
    [[nodiscard]] IndexSet without(const IndexSet& other) const;

    /// Moves the lowest `count` indices to the end of `out`. There must be that many.
    void take_lowest(std::uint64_t count, std::vector<std::uint64_t>& out);

private:
    struct Run {
        std::uint64_t first;
        std::uint64_t end;
    };

    std::vector<Run> runs_;  // ascending, none empty, with a gap between any two
};

}  // namespace fsig::detail
