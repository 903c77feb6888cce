#pragma once

#include "src/os/file.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

/// New contents, whole and synced, under a temporary name beside their destination. Unless they
/// are committed, they are wiped and removed. Signals wait meanwhile, so Ctrl-C leaves no litter.
class StagedFile {
public:
    /// Under a random name, with the permissions of any new file, or for its owner alone.
    [[nodiscard]] static StagedFile open_to_all(const Path& destination, ByteView content);
    [[nodiscard]] static StagedFile owner_only(const Path& destination, ByteView content);

    /// Under the name `temporary`, which must be free, and readable by its owner alone. That is
    /// the owner in `like`, if given, so that root's update leaves a user's key to that user.
    [[nodiscard]] static StagedFile owner_only(const Path& destination, const Path& temporary,
                                               ByteView content,
                                               const std::optional<struct stat>& like);

    StagedFile(const StagedFile&) = delete;
    StagedFile& operator=(const StagedFile&) = delete;
    ~StagedFile();

    /// Renames it into place and syncs the folder. Errors: `exists`, unless `replace`; `storage`.
    void commit(bool replace);

    /// The first half of `commit`, after which `release` hands over the open file.
    void rename(bool replace);
    [[nodiscard]] File release() { return std::move(file_); }

    /// Leaves it under its temporary name if it is never committed.
    void keep() { kept_ = true; }

private:
    StagedFile(Path destination, const Path& temporary, ByteView content, mode_t mode,
               const std::optional<struct stat>& like);
    void discard() noexcept;

    DeferSignals deferred_;
    Path destination_;
    File file_;
    bool kept_ = false;
};

/// Gives `file` the owner in `like`, if it has another.
void copy_owner(const File& file, const struct stat& like);

}  // namespace fsig::detail
