#pragma once

#include "log/chain.hpp"
#include "log/log_files.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

/// One file of a log and its seals, open for verifying. Damage to the compression or the encoding
/// of either is thrown as a `Flaw`.
class Segment {
public:
    /// The seals are measured first, so a writer can only have added bytes that they don't cover.
    Segment(const LogFile& file, Needed needed, ProgressMeter& meter);

    /// Returns the next batch of seals, as `SealsReader::next` does.
    [[nodiscard]] std::vector<std::optional<Seal>> next_seals();
    /// Threads may share this call, unless the file is compressed.
    [[nodiscard]] ByteTally::Match compare_with(const Seal& seal);
    /// This is known for a compressed file only once it has been read to its end.
    [[nodiscard]] std::optional<std::uint64_t> size() const;
    /// Of a compressed file, which may hide a huge tail, it counts only the first block.
    [[nodiscard]] std::uint64_t bytes_after(std::uint64_t end);

    std::unique_ptr<SealsReader> seals;  // null if there is no such file
    std::optional<Flaw> unreadable;      // why the seals could not be opened
    std::optional<ContentReader> records;

private:
    std::optional<std::uint64_t> uncompressed_size_;
};

}  // namespace fsig::detail
