#pragma once

#include <mutex>

#include "sequencer/setup/work/search.hpp"

namespace fsig::detail {

/// Keeps a search's results for a second pass, in a temporary file that has no name and so cannot
/// be left behind. The results are public, and take about a byte for each index.
///
/// The spool exists only to save time. So if the file cannot be written, or would take much memory,
/// the spool gives up without an error.
class Spool {
public:
    Spool();

    /// Threads may call this at once.
    void keep(IndexRange chunk, const Attempts& attempts);

    /// Whether the spool still has every chunk that it was given.
    [[nodiscard]] bool whole() const { return file_.has_value(); }

    /// Passes every kept chunk to `take_chunk`, on the available threads.
    /// Errors: `storage`, `malformed`.
    void replay(std::string_view stage, const TakeChunk& take_chunk);

private:
    std::optional<File> file_;  // a field for each chunk
    std::uint64_t size_bytes_ = 0;
    std::uint64_t most_bytes_ = 0;
    std::size_t chunks_ = 0;
    std::mutex mutex_;
};

}  // namespace fsig::detail
