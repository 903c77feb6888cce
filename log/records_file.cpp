#include "log/records_file.hpp"

#include <fcntl.h>

#include <utility>

#include "log/chain.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

File open_log(const Path& path, const Seal* last) {
    const auto status = status_of(path);
    if (status && !S_ISREG(status->st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    const auto size = static_cast<std::uint64_t>(status ? status->st_size : 0);
    if (last != nullptr && size < last->end) {
        fail(Errc::rolled_back, "{}: has been cut: it has {} bytes, and {} are sealed",
             path.string(), size, last->end);
    }
    return {path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666};
}

}  // namespace

RecordsFile::RecordsFile(const Path& path, const Seal* last, std::chrono::milliseconds lock_wait)
    : file_(open_log(path, last), lock_wait, path.string() + ": the log has another writer"),
      sealed_(last != nullptr ? last->end : 0),
      size_(sealed_),
      flushed_(sealed_),
      mid_line_(last != nullptr && last->mid_line) {
    sync_folder_of(path);
    // Write the unsealed tail again: after a failed sync, it may exist only in the page cache.
    Bytes block(std::size_t{256} << 10);
    while (const std::size_t size = file_.read_at(size_, block)) write(ByteView(block).first(size));
}

RecordsFile::~RecordsFile() {
    // A forked child does not inherit the hashing thread, and must not wait for it.
    if (process_ != this_process()) [[maybe_unused]]
        const auto* left = hash_.release();
}

void RecordsFile::append(ByteView bytes) {
    if (bytes.empty()) return;
    // If the file has been truncated, a write would fill the gap with zeros and hide the damage.
    file_.check_untouched(size_);
    write(bytes);
}

void RecordsFile::write(ByteView bytes) {
    hash_->update(bytes);
    file_.write_at(size_, bytes);
    size_ += bytes.size();
    line_ends_ += count_line_ends(bytes);
    mid_line_ = bytes.back() != '\n';
    // Start writeback early. Otherwise the disk would be idle until the seal, which would then have
    // to wait for all the writing.
    if (size_ - flushed_ >= std::uint64_t{8} << 20) {
        sync_file_range(file_.descriptor(), static_cast<off_t>(flushed_), 0, SYNC_FILE_RANGE_WRITE);
        flushed_ = size_;
    }
}

Seal RecordsFile::take_unsealed() {
    file_.check_untouched(size_);
    if (unsealed() != 0) file_.sync();
    return {.mid_line = mid_line_,
            .start = std::exchange(sealed_, size_),
            .end = size_,
            .line_ends = std::exchange(line_ends_, 0),
            .data = hash_->finish()};
}

}  // namespace fsig::detail
