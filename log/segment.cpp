#include "log/segment.hpp"

#include "src/fail.hpp"

namespace fsig::detail {
namespace {

template <class Action>
auto reading(std::string_view prefix, Action action) try {
    return action();
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
    throw Flaw(formatted("{}{}", prefix, error.what()));
}

constexpr std::string_view in_its_seals = "its file of seals can't be read: ";

}  // namespace

Segment::Segment(const LogFile& file, Needed needed, ProgressMeter& meter) {
    const ContentReader::Listener count = [&](std::uint64_t bytes) { meter.add(bytes); };
    try {
        seals = reading(in_its_seals,
                        [&] { return file.open_seals(needed == Needed::seals ? count : nullptr); });
    } catch (const Flaw& flaw) {
        unreadable = flaw;
    }
    if (needed != Needed::seals && !file.lacks_records)
        records.emplace(file.records, file.records_compression, count);
}

std::vector<std::optional<Seal>> Segment::next_seals() {
    if (!seals) return {};
    return reading(in_its_seals, [&] { return seals->next(); });
}

ByteTally::Match Segment::compare_with(const Seal& seal) {
    thread_local Bytes block(std::size_t{128} << 10);
    ByteTally tally;
    for (std::uint64_t at = seal.start; at < seal.end;) {
        const auto part =
            std::span(block).first(std::min<std::uint64_t>(block.size(), seal.end - at));
        const std::size_t count = reading("", [&] { return records.value().read_at(at, part); });
        at += count;
        if (count != part.size()) {
            if (records->is_compressed()) uncompressed_size_ = at;
            return ByteTally::Match::other_bytes;
        }
        tally.add(part);
    }
    return tally.finish(seal);
}

std::optional<std::uint64_t> Segment::size() const {
    return records.value().is_compressed() ? uncompressed_size_ : records->file().size();
}

std::uint64_t Segment::bytes_after(std::uint64_t end) {
    if (const auto known = size()) return *known - std::min(*known, end);
    Bytes block(std::size_t{64} << 10);
    const std::size_t count = reading("", [&] { return records.value().read_at(end, block); });
    if (count < block.size()) uncompressed_size_ = end + count;
    return count;
}

}  // namespace fsig::detail
