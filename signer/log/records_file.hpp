#pragma once

#include "signer/formats/seal.hpp"
#include "src/hash/background_hash.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {

/// A log's own file, locked, with the hash of what is not yet sealed.
class RecordsFile {
public:
    /// `last` is its last seal, if it has any. Bytes after that count as unsealed.
    /// Errors: `rolled_back` if it is shorter than that seal says.
    RecordsFile(const Path& path, const Seal* last, std::chrono::milliseconds lock_wait);
    RecordsFile(const RecordsFile&) = delete;
    RecordsFile& operator=(const RecordsFile&) = delete;
    ~RecordsFile();

    void append(ByteView bytes);

    /// Makes the unsealed bytes durable, and gives a seal that has the fields about them.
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
    std::uint64_t flushed_;  // the disk has been asked to start on all before this
    std::uint64_t line_ends_ = 0;
    bool mid_line_;
};

}  // namespace fsig::detail
