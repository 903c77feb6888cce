#pragma once

#include "src/os/file.hpp"

namespace fsig::detail {

/// What a log's writer leaves for the next one, in a hidden file beside the key. The file is there
/// only while it has something to say. A failure to read or write it must not stop the logging, so
/// it is ignored.
class WriterNote {
public:
    /// Reads the note of the previous writer, if there is one. The key must be locked.
    explicit WriterNote(const Path& secret_file);

    /// The inode of the file that may have unsealed bytes, or 0 if there is none.
    [[nodiscard]] std::uint64_t inode() const { return inode_; }
    /// How many records were lost that the log does not mention yet.
    [[nodiscard]] std::uint64_t lost() const { return lost_; }

    void set_inode(std::uint64_t inode) { set(inode, lost_); }
    void set_lost(std::uint64_t lost) { set(inode_, lost); }

    /// The file with that inode, if it is still near `log` and has a name like it.
    [[nodiscard]] std::optional<Path> find_renamed(const Path& log) const;

private:
    void set(std::uint64_t inode, std::uint64_t lost);

    Path path_;
    std::uint64_t inode_ = 0;
    std::uint64_t lost_ = 0;
};

}  // namespace fsig::detail
