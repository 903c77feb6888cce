#include "signer/key_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "fsig/files.hpp"
#include "signer/outputs.hpp"
#include "src/fail.hpp"
#include "src/staged_file.hpp"

namespace fsig::detail {
namespace {

/// Every name of a key must lead to one lock, and a rename must replace the key and not a link.
Path resolve(const Path& path, KeyFile::Presence presence) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (status.type() == std::filesystem::file_type::not_found &&
        presence == KeyFile::Presence::optional) {
        return path;
    }
    if (!error && !std::filesystem::is_regular_file(status)) {
        fail(Errc::storage, "{}: not a regular file, so it cannot hold a key", path.string());
    }
    Path resolved = path;
    if (!error && std::filesystem::is_symlink(path, error)) {
        resolved = std::filesystem::canonical(path, error);
    }
    if (error) fail(Errc::storage, "{}: cannot open it: {}", path.string(), error.message());
    return resolved;
}

LockedFile take_lock(const Path& key, std::chrono::milliseconds wait) {
    check_folder_writable(key, "replace the key in its folder");
    const Path path = Path(key) += KeyFile::lock_suffix;
    const bool exists = status_of(path).has_value();
    File lock(path, O_RDWR | O_NOFOLLOW | (exists ? 0 : O_CREAT), 0600);
    // The umask must not lock out the owner. A file system with no modes may refuse.
    if (!exists) fchmod(lock.descriptor(), 0600);
    return {std::move(lock), wait, key.string() + ": the key is in use by another signer"};
}

std::string shell_word(const std::string& text) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    std::string word = text.starts_with('-') ? "./" : "";
    if (text.find_first_not_of(plain) == std::string::npos) return word + text;
    for (const char c : text) word += c == '\'' ? R"('"'"')" : std::string(1, c);
    return "'" + word + "'";
}

}  // namespace

void check_private(const File& file) {
    if (const mode_t mode = file.status().st_mode & 0777; (mode & 0066) != 0) {
        fail(Errc::storage, "{}: others can {} it, since its mode is {:o}; run: chmod 600 {}",
             file.path().string(), (mode & 0044) != 0 ? "read" : "change", mode,
             shell_word(file.path()));
    }
}

KeyFile::KeyFile(const Path& path, Presence presence, std::chrono::milliseconds lock_wait)
    : path_(resolve(path, presence)), lock_(take_lock(path_, lock_wait)) {
    remove_leftover();
    if (presence == Presence::optional && !status_of(path_)) return;
    current_.emplace(path_, O_RDWR | O_NOFOLLOW);
    check_sole_name();
    if (geteuid() == 0 && lock_.status().st_nlink == 1) copy_owner(lock_, current_->status());
}

void KeyFile::remove_leftover() const {
    const auto status = status_of(temporary());
    if (!status) return;
    // With a second name it is the key itself, or somebody else's file.
    if (S_ISREG(status->st_mode) && status->st_nlink == 1) {
        File(temporary(), O_RDWR | O_NOFOLLOW).wipe();
    }
    if (unlink(temporary().c_str()) != 0) fail_on(temporary(), "remove it");
}

void KeyFile::check_sole_name() const {
    if (!current_) return;
    if (!current_->is_at(path_)) {
        fail(Errc::storage, "{}: the key was moved or replaced while in use", path_.string());
    }
    if (current_->status().st_nlink > 1) {
        fail(Errc::storage,
             "{}: the key has a second hard link, which an update would destroy; remove that link",
             path_.string());
    }
}

SecretBuffer KeyFile::read() {
    check_private(current_.value());
    // The last signer may have been stopped between its rename and this.
    sync_folder_of(path_);
    return current_.value().read_to_end(max_secret_file_bytes);
}

void KeyFile::replace(ByteView text) {
    check_sole_name();
    const auto owner = current_ ? std::optional(current_->status()) : std::nullopt;
    // Signals wait until this is gone, and so until the old key is.
    StagedFile staged = StagedFile::owner_only(path_, temporary(), text, owner);
    staged.rename(current_.has_value());
    std::optional<File> old = std::exchange(current_, staged.release());
    try {
        // Until the folder is synced, a crash could bring the old file back, so it must stay whole.
        sync_folder_of(path_);
        if (old) old->wipe();
    } catch (const Error& error) {
        throw Unfinished(
            Errc::storage,
            fmt::format("{}: the key has changed, but {}: {}", path_.string(),
                        old ? "its old secret may survive on disk" : "may not survive a crash",
                        error.what()));
    }
}

}  // namespace fsig::detail
