#include "log/records_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "log/chain.hpp"
#include "src/fail.hpp"

namespace fsig::detail {

void copy_access(const File& file, const std::optional<struct stat>& like) {
    if (!like) return;
    if (fchown(file.descriptor(), like->st_uid, like->st_gid) != 0 && errno != EPERM)
        fail_on(file.path(), "keep its owner");
    fchmod(file.descriptor(), like->st_mode & 0777);
}

LockedFile RecordsFile::open(const Path& path, std::chrono::milliseconds lock_wait,
                             const std::optional<struct stat>& like) {
    const auto status = status_of(path);
    if (status && !S_ISREG(status->st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    File file(path, O_RDWR | O_CREAT | O_NOFOLLOW, like ? 0600 : 0666);
    if (!status) copy_access(file, like);
    return {std::move(file), lock_wait, path.string() + ": the log has another writer"};
}

RecordsFile::RecordsFile(LockedFile file, const Seal* last)
    : sealed_(last != nullptr ? last->end : 0),
      size_(sealed_),
      flushed_(sealed_),
      mid_line_(last != nullptr && last->mid_line) {
    if (file.size() < sealed_)
        fail(Errc::rolled_back, "{}: has been cut: it has {} bytes, and {} are sealed",
             file.path().string(), file.size(), sealed_);
    // Write the unsealed tail again: after a failed sync, it may exist only in the page cache.
    Bytes block(std::size_t{256} << 10);
    while (const std::size_t size = file.read_at(size_, block)) {
        file.write_at(size_, ByteView(block).first(size));
        count(ByteView(block).first(size));
    }
    replace(std::move(file));
}

void RecordsFile::replace(LockedFile copy) {
    sync_folder_of(copy.path());
    // Without this, a write to a file that has just been emptied would fill the gap with zeros.
    if (fcntl(copy.descriptor(), F_SETFL, O_APPEND) != 0) fail_on(copy.path(), "append to it");
    identity_ = copy.status();
    file_ = std::make_unique<LockedFile>(std::move(copy));
}

RecordsFile::Fate RecordsFile::fate(const Path& path) const {
    const auto status = status_of(path);
    if (!status || status->st_ino != identity_.st_ino || status->st_dev != identity_.st_dev)
        return Fate::renamed;
    if (std::cmp_greater(status->st_size, size_))
        fail(Errc::storage, "{}: has been added to by something else", path.string());
    return std::cmp_less(status->st_size, size_) ? Fate::truncated : Fate::in_place;
}

bool RecordsFile::append(ByteView bytes) {
    file_->write_at(size_, bytes);
    if (size_ != 0 && std::cmp_equal(lseek(file_->descriptor(), 0, SEEK_END), bytes.size()))
        return false;
    count(bytes);
    // Start writeback early. Otherwise the disk would be idle until the seal, which would then have
    // to wait for all the writing.
    if (size_ - flushed_ >= std::uint64_t{8} << 20) {
        sync_file_range(file_->descriptor(), static_cast<off_t>(flushed_), 0,
                        SYNC_FILE_RANGE_WRITE);
        flushed_ = size_;
    }
    return true;
}

void RecordsFile::count(ByteView bytes) {
    hash_.update(bytes);
    size_ += bytes.size();
    line_ends_ += count_line_ends(bytes);
    mid_line_ = bytes.back() != '\n';
}

Seal RecordsFile::take_unsealed(bool in_doubt) {
    if (unsealed() != 0) file_->sync();
    Seal seal{.mid_line = mid_line_,
              .in_doubt = in_doubt,
              .start = std::exchange(sealed_, size_),
              .end = size_,
              .line_ends = std::exchange(line_ends_, 0)};
    if (in_doubt) {
        for (const auto& [size, data] : hash_.prefixes())
            seal.prefixes.push_back({seal.start + size, data});
    }
    seal.data = hash_.finish();
    return seal;
}

}  // namespace fsig::detail
