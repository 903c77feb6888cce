#include "src/os/file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <utility>

#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

/// If `may_stop`, the thread's `ProgressScope` can end a wait that a signal has interrupted.
template <class Call>
auto retrying(Call call, bool may_stop = false) {
    for (;;) {
        const auto result = call();
        if (result >= 0 || errno != EINTR) return result;
        if (may_stop) report_waiting("waiting for a file");
    }
}

int rename_without_replacing(const Path& from, const Path& to) {
    const int result = renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_NOREPLACE);
    if (result == 0 || (errno != EINVAL && errno != ENOSYS)) return result;
    // The file system lacks RENAME_NOREPLACE. Use link(2), which also never replaces a file.
    return link(from.c_str(), to.c_str()) == 0 ? unlink(from.c_str()) : -1;
}

}  // namespace

void fail_on(const Path& path, std::string_view action) {
    const int reason = errno;
    fail(Errc::storage, "{}: cannot {}: {}", path.empty() ? "''" : path.string(), action,
         std::generic_category().message(reason));
}

std::optional<struct stat> status_of(const Path& path) {
    struct stat status {};
    if (lstat(path.c_str(), &status) == 0) return status;
    if (errno != ENOENT) fail_on(path, "look for it");
    return std::nullopt;
}

Path folder_of(const Path& path) {
    return path.has_parent_path() ? path.parent_path() : ".";
}

Path absolute_path(const Path& path) {
    std::error_code error;
    const Path folder = std::filesystem::canonical(folder_of(path), error);
    if (error)
        fail(Errc::storage, "{}: cannot find its folder: {}", path.string(), error.message());
    return folder / path.filename();
}

Path anchored(const Path& path) {
    std::error_code error;
    const Path here = std::filesystem::current_path(error);
    if (path.empty() || error || faccessat(AT_FDCWD, here.c_str(), X_OK, AT_EACCESS) != 0)
        return path;
    return here / path;
}

File::File(const Path& path, int flags, mode_t mode, const std::optional<Path>& name)
    : path_(name.value_or(path)) {
    descriptor_ = retrying([&] { return open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, mode); },
                           flags == O_RDONLY);
    if (descriptor_ < 0) {
        fail_on(path_, (flags & O_CREAT) != 0            ? "create it"
                       : (flags & O_ACCMODE) == O_RDONLY ? "open it"
                                                         : "open it for writing");
    }
}

File File::for_reading(const Path& path) {
    // Reopening /dev/stdin by name fails if it is a socket, or another user's pipe.
    return path == "/dev/stdin" ? duplicate(0, "standard input") : File(path, O_RDONLY);
}

File File::duplicate(int descriptor, const Path& name) {
    return adopt(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), name);
}

File File::temporary() {
    std::error_code error;
    const Path folder = std::filesystem::temp_directory_path(error);
    if (error)
        fail(Errc::storage, "cannot use the folder for temporary files, which TMPDIR names: {}",
             error.message());
    std::string name = folder / "fsig-XXXXXX";
    const Path described = "a temporary file in " + folder.string();
    File file = adopt(mkostemp(name.data(), O_CLOEXEC), described);
    unlink(name.c_str());
    return file;
}

File File::adopt(int descriptor, const Path& name) {
    if (descriptor < 0) fail_on(name, "open it");
    File file;
    file.descriptor_ = descriptor;
    file.path_ = name;
    return file;
}

File::File(File&& other) noexcept {
    *this = std::move(other);
}

File& File::operator=(File&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    std::swap(path_, other.path_);
    return *this;
}

File::~File() {
    if (descriptor_ >= 0) close(descriptor_);
}

struct stat File::status() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) fail_on(path_, "examine it");
    return status;
}

bool File::is_at(const Path& path) const {
    const struct stat ours = status();
    struct stat theirs {};
    return stat(path.c_str(), &theirs) == 0 && ours.st_dev == theirs.st_dev &&
           ours.st_ino == theirs.st_ino;
}

void File::check_untouched(std::uint64_t size_bytes) const {
    if (!is_at(path_) || size() != size_bytes)
        fail(Errc::storage, "{}: has been moved, cut or added to by something else",
             path_.string());
}

std::size_t File::read_some(std::span<std::uint8_t> out) {
    const ssize_t count = retrying([&] { return read(descriptor_, out.data(), out.size()); }, true);
    if (count < 0) fail_on(path_, "read it");
    return static_cast<std::size_t>(count);
}

std::size_t File::read_full(std::span<std::uint8_t> out) {
    std::size_t filled = 0;
    while (filled < out.size()) {
        const std::size_t count = read_some(out.subspan(filled));
        if (count == 0) break;
        filled += count;
    }
    return filled;
}

void File::read_in_blocks(std::string_view stage, const std::function<void(ByteView)>& use) {
    // Large enough to make system calls rare, and small enough to stay in the cache.
    constexpr std::size_t bytes_at_once = std::size_t{128} << 10;
    const auto memory = std::make_unique_for_overwrite<std::array<std::uint8_t, bytes_at_once>>();
    const std::span block(*memory);
    posix_fadvise(descriptor_, 0, 0, POSIX_FADV_SEQUENTIAL);
    // A pipe has no length to measure against.
    const Progress none;
    const std::uint64_t total = size();
    ProgressMeter meter(total > block.size() ? scoped_progress() : none, stage, total);
    while (const std::size_t count = read_some(block)) {
        use({block.data(), count});
        meter.add(count);
    }
}

SecretBuffer File::read_to_end(std::size_t max_bytes) {
    const auto expected = static_cast<std::size_t>(status().st_size);
    SecretBuffer content;
    std::size_t filled = 0;
    while (std::max(expected, filled) <= max_bytes) {
        if (filled == content.size()) {
            content.resize(
                std::min(std::max({expected, 4 * filled, std::size_t{2048}}), max_bytes) + 1);
        }
        const std::size_t count = read_some(content.span().subspan(filled));
        filled += count;
        if (count == 0) {
            content.resize(filled);
            return content;
        }
    }
    fail(Errc::too_large, "{}: too large: the limit is {} MiB", path_.string(), max_bytes >> 20);
}

std::size_t File::read_at(std::uint64_t offset, std::span<std::uint8_t> out) const {
    std::size_t filled = 0;
    while (filled < out.size()) {
        const ssize_t count = retrying([&] {
            return pread(descriptor_, &out[filled], out.size() - filled,
                         static_cast<off_t>(offset + filled));
        });
        if (count < 0) fail_on(path_, "read it");
        if (count == 0) break;
        filled += static_cast<std::size_t>(count);
    }
    return filled;
}

void File::write_at(std::uint64_t offset, ByteView data) {
    while (!data.empty()) {
        const ssize_t count = retrying([&] {
            return pwrite(descriptor_, data.data(), data.size(), static_cast<off_t>(offset));
        });
        if (count < 0) fail_on(path_, "write it");
        data = data.subspan(static_cast<std::size_t>(count));
        offset += static_cast<std::size_t>(count);
    }
}

void File::sync() {
    if (retrying([&] { return fsync(descriptor_); }) != 0) fail_on(path_, "sync it");
}

void File::wipe() {
    const std::uint64_t end = size();
    const Bytes zeros(std::min<std::uint64_t>(end, 1 << 20));
    for (std::uint64_t at = 0; at < end; at += zeros.size()) {
        write_at(at, ByteView(zeros).first(std::min<std::uint64_t>(zeros.size(), end - at)));
    }
    sync();
}

void File::rename(const Path& to, bool replace) {
    rename_file(path_, to, replace);
    path_ = to;
}

void rename_file(const Path& from, const Path& to, bool replace) {
    if ((replace ? std::rename(from.c_str(), to.c_str()) : rename_without_replacing(from, to)) == 0)
        return;
    if (errno == EEXIST) fail(Errc::exists, "{}: already exists", to.string());
    fail_on(to, replace ? "replace it" : "create it");
}

bool name_is_taken(const Path& path) {
    std::error_code ignored;
    return std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
}

void check_is_no_secret_itself(const Path& path) {
    const std::string& name = path.native();
    if (std::error_code ignored;
        name.size() >= 32 &&
        name.find_first_not_of("0123456789abcdefABCDEF") == std::string::npos &&
        !std::filesystem::exists(path, ignored))
        fail(Errc::storage, "{}: no such file; a file's name is wanted, not its contents",
             not_shown(name));
}

void sync_folder_of(const Path& path) {
    const File folder(folder_of(path), O_RDONLY | O_DIRECTORY);
    if (retrying([&] { return fsync(folder.descriptor()); }) != 0 && errno != EINVAL &&
        errno != ENOTSUP)
        fail_on(folder.path(), "sync it");
}

SecretBuffer start_of_file(const Path& path) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
    SecretBuffer start(4096);
    start.resize(File(path, O_RDONLY).read_some(start.span()));
    return start;
}

bool is_in_memory(const Path& folder) {
    struct statfs system {};
    return statfs(folder.c_str(), &system) == 0 && (std::cmp_equal(system.f_type, TMPFS_MAGIC) ||
                                                    std::cmp_equal(system.f_type, RAMFS_MAGIC));
}

SecretBuffer read_replaceable(const Path& path, std::size_t max_bytes) {
    for (int attempts_left = 100;; --attempts_left) {
        File file(path, O_RDONLY | O_NONBLOCK);
        SecretBuffer contents = file.read_to_end(max_bytes);
        if (attempts_left == 0 || file.is_at(path)) return contents;
    }
}

void check_folder_writable(const Path& path, std::string_view action) {
    // Read permission is needed to sync the folder.
    if (faccessat(AT_FDCWD, folder_of(path).c_str(), R_OK | W_OK | X_OK, AT_EACCESS) != 0) {
        fail_on(path, action);
    }
}

}  // namespace fsig::detail
