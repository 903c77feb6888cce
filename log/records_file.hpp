#pragma once

#include "formats/seal.hpp"
#include "src/hash/background_hash.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// The file that holds a log's records, as opposed to its seals. This locks the file, appends to
/// it, and hashes the bytes that are not yet sealed.
class RecordsFile {
public:
    /// `last` is the file's last seal, or null if it has none. Bytes after that seal count as
    /// unsealed.
    /// Errors: `rolled_back` if the file is shorter than the seal says.
    RecordsFile(const Path& path, const Seal* last, std::chrono::milliseconds lock_wait);
    RecordsFile(const RecordsFile&) = delete;
    RecordsFile& operator=(const RecordsFile&) = delete;
    ~RecordsFile();

    void append(ByteView bytes);

    /// Syncs the unsealed bytes to disk, and returns an unsigned seal in which the fields that
    /// describe those bytes are filled in. They then count as sealed.
    [[nodiscard]] Seal take_unsealed();

    [[nodiscard]] const File& file() const { return file_; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t unsealed() const { return size_ - sealed_; }
    [[nodiscard]] bool mid_line() const { return mid_line_; }

private:
    void write(ByteView bytes);

    LockedFile file_;
    std::uint64_t process_ = this_process();
    std::unique_ptr<BackgroundHash> hash_ = std::make_unique<BackgroundHash>();
    std::uint64_t sealed_;
    std::uint64_t size_;
    std::uint64_t flushed_;  // writeback has been started for all bytes before this offset
    std::uint64_t line_ends_ = 0;
    bool mid_line_;
};

}  // namespace fsig::detail
