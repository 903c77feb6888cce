#pragma once

#include "src/os/file.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

/// Writes a file atomically. The contents are first written and synced under a temporary name
/// beside their destination. Unless they are committed, they are wiped and removed. Signals are
/// deferred meanwhile, so that Ctrl-C leaves no temporary file behind.
class StagedFile {
public:
    /// These two use a random temporary name. `open_to_all` gives the permissions of any new file,
    /// and `owner_only` gives access to the owner alone.
    [[nodiscard]] static StagedFile open_to_all(const Path& destination, ByteView content);
    [[nodiscard]] static StagedFile owner_only(const Path& destination, ByteView content);

    /// Uses the name `temporary`, which must not exist, and gives access to the owner alone. If
    /// `like` is given, the file gets its owner, so that a user's key still belongs to that user
    /// after root updates it.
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

    /// Keeps the file under its temporary name, instead of removing it, if it is never committed.
    void keep() { kept_ = true; }

private:
    StagedFile(const Path& destination, const Path& temporary, ByteView content, mode_t mode,
               const std::optional<struct stat>& like);
    void discard() noexcept;

    DeferSignals deferred_;
    Path temporary_;
    File file_;  // named after its destination, since the temporary name means nothing to the user
    bool kept_ = false;
};

/// Writes a long public file atomically, a piece at a time. Unless it is committed, it is removed.
/// Signals are not deferred, since the writing may take minutes.
class StagedStream {
public:
    StagedStream(const Path& destination, mode_t mode);
    StagedStream(const StagedStream&) = delete;
    StagedStream& operator=(const StagedStream&) = delete;
    ~StagedStream();

    void write(ByteView bytes);
    /// Errors: `exists`, unless `replace`; `storage`.
    void commit(bool replace);

private:
    Path temporary_;
    File file_;  // named after its destination
    std::uint64_t size_ = 0;
    bool renamed_ = false;
};

/// Changes the owner of `file` to the one in `like`, if they differ.
void copy_owner(const File& file, const struct stat& like);

}  // namespace fsig::detail
