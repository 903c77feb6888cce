#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include "fsig/bytes.hpp"
#include "fsig/secret.hpp"

/// System calls on files. Errors: `storage`, naming the file, the action and the system's reason.
namespace fsig::detail {

using Path = std::filesystem::path;

/// Throws an error of the form "<path>: cannot <action>: <the reason in errno>".
[[noreturn]] void fail_on(const Path& path, std::string_view action);

/// The result of lstat(2), which does not follow a symbolic link, or nothing if `path` does not
/// exist.
[[nodiscard]] std::optional<struct stat> status_of(const Path& path);

[[nodiscard]] Path folder_of(const Path& path);

/// The absolute form of `path`, with the symbolic links in its folders resolved. The file need not
/// exist.
[[nodiscard]] Path absolute_path(const Path& path);

/// A name for the same place that holds after the process has changed its current folder. Whatever
/// keeps a path for later must keep this. It stays relative only if this user cannot reach the
/// folder from the root, as after `su` in another user's home.
[[nodiscard]] Path anchored(const Path& path);

class File {
public:
    /// `flags` and `mode` are open(2)'s. If `name` is given, `path()` and errors use it instead.
    File(const Path& path, int flags, mode_t mode = 0, const std::optional<Path>& name = {});
    /// The path "/dev/stdin" stands for descriptor 0, whatever that is.
    [[nodiscard]] static File for_reading(const Path& path);
    /// A second handle on an open file, which errors will call `name`.
    [[nodiscard]] static File duplicate(int descriptor, const Path& name);

    /// A new file with no name, in the folder for temporary files. Only its owner can read it.
    [[nodiscard]] static File temporary();

    /// Takes over what a system call such as socket(2) has just returned, which may be -1.
    [[nodiscard]] static File adopt(int descriptor, const Path& name);

    File(File&& other) noexcept;
    File& operator=(File&& other) noexcept;
    ~File();

    [[nodiscard]] int descriptor() const { return descriptor_; }
    [[nodiscard]] const Path& path() const { return path_; }
    [[nodiscard]] struct stat status() const;
    [[nodiscard]] std::uint64_t size() const {
        return static_cast<std::uint64_t>(status().st_size);
    }
    /// Errors: `storage` unless the file is still at its path and has exactly `size_bytes` bytes.
    void check_untouched(std::uint64_t size_bytes) const;
    /// Whether `path`, with links followed, leads to this very file.
    [[nodiscard]] bool is_at(const Path& path) const;

    /// Returns how much it read, which is 0 only at the end.
    [[nodiscard]] std::size_t read_some(std::span<std::uint8_t> out);
    /// Returns how much it read, which is less than asked only at the end.
    [[nodiscard]] std::size_t read_full(std::span<std::uint8_t> out);
    /// Passes the rest of the file to `use`, and reports that `stage` to the thread's
    /// `ProgressScope`.
    void read_in_blocks(std::string_view stage, const std::function<void(ByteView)>& use);
    /// Errors: also `too_large`, as soon as more than `max_bytes` turn up.
    [[nodiscard]] SecretBuffer read_to_end(std::size_t max_bytes);

    /// Returns how much it read, which is less than asked only at the end.
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<std::uint8_t> out) const;
    void write_at(std::uint64_t offset, ByteView data);
    void sync();
    /// Overwrites the whole file with zeros, and syncs it.
    void wipe();

    /// `rename_file`, after which `path()` is `to`.
    void rename(const Path& to, bool replace);

private:
    File() = default;

    int descriptor_ = -1;
    Path path_;
};

/// Renames a file atomically. Errors: also `exists`, if `to` exists and `replace` is false.
void rename_file(const Path& from, const Path& to, bool replace);

/// Whether a name is taken, even by a link that leads nowhere.
[[nodiscard]] bool name_is_taken(const Path& path);

/// Catches a user who gave a secret itself in place of the name of its file. This is stricter than
/// `quotable`, which takes a bare seed for a hash and lets it pass.
/// Errors: `storage` if no such file exists and `path` is 32 or more hexadecimal digits.
void check_is_no_secret_itself(const Path& path);

/// Makes the last change to `path`'s name durable. Some network file systems cannot sync a folder,
/// and leave that to their server. That is not treated as an error.
void sync_folder_of(const Path& path);

/// Up to the first 4 KiB of a file, for identifying its format. It is empty unless `path` leads to
/// a regular file.
[[nodiscard]] SecretBuffer start_of_file(const Path& path);

/// Whether what is in `folder` is lost at a restart.
[[nodiscard]] bool is_in_memory(const Path& folder);

/// Reads a file that another process may replace and then wipe while we read it.
[[nodiscard]] SecretBuffer read_replaceable(const Path& path, std::size_t max_bytes);

/// Errors: `storage` unless files can be made and renamed in `path`'s folder.
void check_folder_writable(const Path& path, std::string_view action);

}  // namespace fsig::detail
