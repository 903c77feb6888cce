#include "src/os/staged_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>

#include "src/secret/random.hpp"

namespace fsig::detail {
namespace {

Path random_name_beside(const Path& destination) {
    std::array<std::uint8_t, 8> random{};
    fill_random(random);
    return folder_of(destination) / (".fsig-" + to_hex(random));
}

}  // namespace

void copy_owner(const File& file, const struct stat& like) {
    if (file.status().st_uid != like.st_uid &&
        fchown(file.descriptor(), like.st_uid, like.st_gid) != 0) {
        fail_on(file.path(), "keep its owner");
    }
}

StagedFile::StagedFile(const Path& destination, const Path& temporary, ByteView content,
                       mode_t mode, const std::optional<struct stat>& like)
    : temporary_(temporary), file_(temporary, O_RDWR | O_CREAT | O_EXCL, mode, destination) {
    try {
        // The umask must not lock out the owner. A file system with no modes may refuse.
        if (mode == 0600) fchmod(file_.descriptor(), mode);
        if (like) copy_owner(file_, *like);
        file_.write_at(0, content);
        file_.sync();
    } catch (...) {
        discard();
        throw;
    }
}

StagedFile StagedFile::open_to_all(const Path& destination, ByteView content) {
    return {destination, random_name_beside(destination), content, 0666, {}};
}

StagedFile StagedFile::owner_only(const Path& destination, ByteView content) {
    return {destination, random_name_beside(destination), content, 0600, {}};
}

StagedFile StagedFile::owner_only(const Path& destination, const Path& temporary, ByteView content,
                                  const std::optional<struct stat>& like) {
    return {destination, temporary, content, 0600, like};
}

StagedFile::~StagedFile() {
    if (!kept_) discard();
}

void StagedFile::discard() noexcept {
    try {
        file_.wipe();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // The failure that brought us here is the one to report, and removal is all that is left.
    }
    unlink(temporary_.c_str());
}

void StagedFile::rename(bool replace) {
    rename_file(temporary_, file_.path(), replace);
    kept_ = true;
}

void StagedFile::commit(bool replace) {
    rename(replace);
    sync_folder_of(file_.path());
}

StagedStream::StagedStream(const Path& destination, mode_t mode)
    : temporary_(random_name_beside(destination)),
      file_(temporary_, O_WRONLY | O_CREAT | O_EXCL, mode, destination) {}

StagedStream::~StagedStream() {
    if (!renamed_) unlink(temporary_.c_str());
}

void StagedStream::write(ByteView bytes) {
    file_.write_at(size_, bytes);
    size_ += bytes.size();
}

void StagedStream::commit(bool replace) {
    file_.sync();
    rename_file(temporary_, file_.path(), replace);
    renamed_ = true;
    sync_folder_of(file_.path());
}

}  // namespace fsig::detail
