#include "sequencer/setup/work/spool.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/vfs.h>

#include <cstdlib>

#include "src/encoding/codec.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

/// How far the file may grow. It is limited by RLIMIT_FSIZE and, on a file system that is kept in
/// memory, by a fixed cap. Passing either limit could kill the process, not just fail a write.
std::uint64_t room_in(const File& file) {
    constexpr std::uint64_t most_bytes_in_memory = std::uint64_t{128} << 20;
    struct statfs system {};
    rlimit limit{};
    if (fstatfs(file.descriptor(), &system) != 0 || getrlimit(RLIMIT_FSIZE, &limit) != 0) return 0;
    const bool in_memory =
        std::cmp_equal(system.f_type, TMPFS_MAGIC) || std::cmp_equal(system.f_type, RAMFS_MAGIC);
    return std::min<std::uint64_t>(limit.rlim_cur, in_memory ? most_bytes_in_memory : UINT64_MAX);
}

}  // namespace

Spool::Spool() {
    // The default is not /tmp, which many systems keep in memory.
    const char* folder = secure_getenv("TMPDIR");
    try {
        file_.emplace(folder != nullptr ? folder : "/var/tmp", O_TMPFILE | O_RDWR, 0600);
        most_bytes_ = room_in(*file_);
    } catch (const Error&) {
        file_.reset();
    }
}

void Spool::keep(IndexRange chunk, const Attempts& attempts) {
    const Bytes field = Writer().field(Checkpoint::encode(chunk, attempts)).take();
    const std::scoped_lock lock(mutex_);
    if (size_bytes_ + field.size() > most_bytes_) file_.reset();
    try {
        if (file_) file_->write_at(size_bytes_, field);
    } catch (const Error&) {
        file_.reset();
    }
    size_bytes_ += field.size();
    ++chunks_;
}

void Spool::replay(std::string_view stage, const TakeChunk& take_chunk) {
    std::uint64_t offset = 0;
    const auto read = [&](std::size_t count) {
        Bytes bytes(count);
        bytes.resize(file_->read_at(offset, bytes));
        offset += count;
        return bytes;
    };
    ProgressMeter meter(stage, size_bytes_);
    meter.add(0);
    parallel_for(chunks_, [&](std::size_t) {
        std::unique_lock lock(mutex_);
        const Bytes length = read(4);
        const Bytes body = read(Reader(length).u32("the temporary file"));
        lock.unlock();
        const IndexRange chunk = chunk_at(Reader(body).u64("the temporary file"));
        take_chunk(chunk, Checkpoint::decode(chunk, body));
        meter.add(length.size() + body.size());
    });
}

}  // namespace fsig::detail
