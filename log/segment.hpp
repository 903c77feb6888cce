#pragma once

#include "log/chain.hpp"
#include "log/log_files.hpp"
#include "src/format.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

/// One file of a log and its seals, open for verifying. Damage to the compression or the encoding
/// of either is thrown as a `Flaw`.
class Segment {
public:
    /// The seals are measured first, so a writer can only have added bytes that they don't cover.
    Segment(const LogFile& file, bool with_records, ProgressMeter& meter) {
        const ContentReader::Listener count = [&](std::uint64_t bytes) { meter.add(bytes); };
        try {
            seals = reading(in_its_seals,
                            [&] { return file.open_seals(with_records ? nullptr : count); });
        } catch (const Flaw& flaw) {
            unreadable = flaw;
        }
        if (with_records && !file.lacks_records) records.emplace(file.open_records(count));
    }

    /// Returns the next batch of seals, as `SealsReader::next` does.
    [[nodiscard]] std::vector<std::optional<Seal>> next_seals() {
        if (!seals) return {};
        return reading(in_its_seals, [&] { return seals->next(); });
    }

    /// Threads may share this call, unless the file is compressed.
    [[nodiscard]] ByteTally::Result compare_with(const Seal& seal) {
        thread_local Bytes block(std::size_t{128} << 10);
        ByteTally tally(seal);
        for (std::uint64_t at = seal.start; at < seal.end;) {
            const auto part =
                std::span(block).first(std::min<std::uint64_t>(block.size(), seal.end - at));
            const std::size_t count =
                reading("", [&] { return records.value().read_at(at, part); });
            at += count;
            tally.add(part.first(count));
            if (count == part.size()) continue;
            if (records->is_compressed()) uncompressed_size_ = at;
            break;
        }
        return tally.finish();
    }

    /// This is known for a compressed file only once it has been read to its end.
    [[nodiscard]] std::optional<std::uint64_t> size() const {
        return records.value().is_compressed() ? uncompressed_size_ : records->file().size();
    }

    /// Of a compressed file, which may hide a huge tail, it counts only the first block.
    [[nodiscard]] std::uint64_t bytes_after(std::uint64_t end) {
        if (const auto known = size()) return *known - std::min(*known, end);
        Bytes block(std::size_t{64} << 10);
        const std::size_t count = reading("", [&] { return records.value().read_at(end, block); });
        if (count < block.size()) uncompressed_size_ = end + count;
        return count;
    }

    std::unique_ptr<SealsReader> seals;  // null if there is no such file
    std::optional<Flaw> unreadable;      // why the seals could not be opened
    std::optional<ContentReader> records;

private:
    static constexpr std::string_view in_its_seals = "its file of seals can't be read: ";

    template <class Action>
    static std::invoke_result_t<Action> reading(std::string_view prefix, Action action) try {
        return action();
    } catch (const Error& error) {
        if (error.code() != Errc::malformed) throw;
        throw Flaw(formatted("{}{}", prefix, error.what()));
    }

    std::optional<std::uint64_t> uncompressed_size_;
};

}  // namespace fsig::detail
