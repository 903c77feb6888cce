#pragma once

#include <bit>
#include <vector>

#include "fsig/sequencer.hpp"
#include "sequencer/engine/layout.hpp"

namespace test {

/// A member of the paper's set S_level.
struct Tuple {
    unsigned level;
    std::uint64_t open;
    std::uint64_t closing;
    std::uint64_t count;
    std::vector<fsig::SecretBuffer> values;
};

/// The tuples of a sequencer with T indices, by level and then by `open`. They are read from its
/// saved form, which docs/format.md specifies.
inline std::vector<Tuple> tuples_of(const fsig::Sequencer& sequencer, std::uint64_t T) {
    constexpr std::size_t header_bytes = 18 + 32 + 8 + 4;
    constexpr std::size_t checksum_bytes = 16;
    const auto shapes =
        fsig::detail::tuples_at(static_cast<unsigned>(std::popcount(T)), sequencer.index());
    const fsig::SecretBuffer saved = sequencer.save();
    const std::size_t width =
        (saved.size() - header_bytes - checksum_bytes) / ((1 + shapes.size()) * sequencer.len());
    std::size_t at = header_bytes + sequencer.len() * width;  // past the current roots
    std::vector<Tuple> tuples;
    for (const auto& [level, open, closing, count] : shapes) {
        tuples.push_back({level, open, closing, count, {}});
        for (std::size_t j = 0; j < sequencer.len(); ++j, at += width)
            tuples.back().values.push_back(
                fsig::SecretBuffer::copy_of(saved.view().subspan(at, width)));
    }
    return tuples;
}

}  // namespace test
