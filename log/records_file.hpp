#pragma once

#include "formats/seal.hpp"
#include "src/hash/background_hash.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// The file that holds a log's records, as opposed to its seals. This locks the file, appends to
/// it, and hashes the bytes that are not yet sealed.
class RecordsFile {
public:
    /// Opens and locks the file at `path`. One that is created gets the mode and owner of `like`.
    [[nodiscard]] static LockedFile open(const Path& path, std::chrono::milliseconds lock_wait,
                                         const std::optional<struct stat>& like = {});

    /// `last` is the file's last seal, or null if it has none. Bytes after that seal count as
    /// unsealed.
    /// Errors: `rolled_back` if the file is shorter than the seal says.
    RecordsFile(LockedFile file, const Seal* last);
    RecordsFile(const RecordsFile&) = delete;
    RecordsFile& operator=(const RecordsFile&) = delete;

    enum class Fate : std::uint8_t { in_place, renamed, truncated };
    /// What another program has done to the file, which should be at `path`.
    /// Errors: `storage` if it has added to it.
    [[nodiscard]] Fate fate(const Path& path) const;
    /// Goes on in a file that should have the same bytes.
    void replace(LockedFile copy);

    /// Returns false if the file had just been emptied. `bytes` are then at its start, and do not
    /// count as a part of the content that this object follows.
    [[nodiscard]] bool append(ByteView bytes);

    /// Syncs the unsealed bytes to disk, and returns an unsigned seal in which the fields that
    /// describe those bytes are filled in. They then count as sealed.
    [[nodiscard]] Seal take_unsealed(bool in_doubt = false);

    [[nodiscard]] const File& file() const { return *file_; }
    [[nodiscard]] ino_t inode() const { return identity_.st_ino; }
    [[nodiscard]] std::uint64_t size() const { return size_; }
    [[nodiscard]] std::uint64_t unsealed() const { return size_ - sealed_; }
    [[nodiscard]] bool mid_line() const { return mid_line_; }

private:
    void count(ByteView bytes);

    std::unique_ptr<LockedFile> file_;
    struct stat identity_ {};
    BackgroundHash hash_;
    std::uint64_t sealed_;
    std::uint64_t size_;
    std::uint64_t flushed_;  // writeback has been started for all bytes before this offset
    std::uint64_t line_ends_ = 0;
    bool mid_line_;
};

/// Gives `file` the mode of `like`, and its owner and group as far as the system allows.
void copy_access(const File& file, const std::optional<struct stat>& like);

}  // namespace fsig::detail
