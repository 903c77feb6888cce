#include "keys/store/key_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <utility>

#include "formats/armor_reader.hpp"
#include "formats/secret_key_format.hpp"
#include "fsig/files.hpp"
#include "sequencer/api/storage.hpp"
#include "src/fail.hpp"
#include "src/secret/scrub.hpp"

namespace fsig::detail {
namespace {

/// Every name of a key must lead to one lock, and a rename must replace the key and not a link.
Path resolve(const Path& path, KeyFile::Presence presence) {
    std::error_code error;
    const auto status = std::filesystem::status(path, error);
    if (error && presence == KeyFile::Presence::required) {
        check_is_no_secret_itself(path);
        check_key_is_not_stranded(path);
    }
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

LockedFile take_lock(const Path& key, std::chrono::milliseconds wait, const char* noun) {
    check_folder_writable(key, formatted("replace {} in its folder", noun));
    const Path path = Path(key) += KeyFile::lock_suffix;
    for (;;) {
        const bool exists = status_of(path).has_value();
        File file(path, O_RDWR | O_NOFOLLOW | O_CREAT, 0600);
        // The umask must not lock out the owner. A file system with no modes may refuse.
        if (!exists) fchmod(file.descriptor(), 0600);
        LockedFile lock(std::move(file), wait,
                        key.string() + ": " + noun + " is in use by another signer");
        // The last holder may have removed it while we waited.
        if (lock.is_at(path)) return lock;
    }
}

/// Whether `path` holds a complete secret key or sequencer. A file that cannot be read, or is of a
/// newer version, counts as complete too.
bool holds_whole_key(const Path& path) try {
    const ScrubOnExit scrub;
    if (text_of(start_of_file(path).view()).starts_with(saved_state_kind))
        return is_saved_sequencer(File(path, O_RDONLY).read_to_end(max_secret_file_bytes).view());
    if (!holds_secret_key(path)) return false;
    static_cast<void>(
        unarmor(File(path, O_RDONLY).read_to_end(max_secret_file_bytes), Kind::secret_key));
    return true;
} catch (const Error& error) {
    return error.code() != Errc::malformed;
}

}  // namespace

void check_private(const File& file, const Path& name) {
    if (const mode_t mode = file.status().st_mode & 0777; (mode & 0066) != 0) {
        fail(Errc::storage, "{}: others can {} it, since its mode is {:o}; run: chmod 600 {}",
             name.string(), (mode & 0044) != 0 ? "read" : "change", mode, shell_word(name));
    }
}

void erase_leftover(const Path& path) {
    const auto status = status_of(path);
    if (!status) return;
    // A file with a second hard link is the key itself or somebody else's file, so it is unlinked
    // but not wiped.
    if (S_ISREG(status->st_mode) && status->st_nlink == 1) File(path, O_RDWR | O_NOFOLLOW).wipe();
    if (unlink(path.c_str()) != 0) fail_on(path, "remove it");
}

void check_key_is_not_stranded(const Path& path) {
    std::error_code not_a_link;
    const Path target = std::filesystem::read_symlink(path, not_a_link);
    const Path key = not_a_link ? path : folder_of(path) / target;
    const Path next = Path(key) += KeyFile::temporary_suffix;
    if (!holds_whole_key(next) || holds_whole_key(key)) return;
    fail(Errc::storage,
         "{}: is missing or damaged, and {} is the only copy of the key, left by a change that was "
         "cut off. Erase any .nfs* file beside it, which holds an older state, and run: mv {} {}",
         key.string(), next.string(), shell_word(next), shell_word(key));
}

KeyFile::Lock::Lock(const Path& key, std::chrono::milliseconds wait, const char* noun)
    : LockedFile(take_lock(key, wait, noun)) {}

KeyFile::Lock::~Lock() {
    try {
        if (is_at(path()) && size() == 0 && !holds_secret_key(Path(path()).replace_extension()))
            unlink(path().c_str());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // The file stays, which does no harm.
    }
}

KeyFile::KeyFile(const Path& path, Presence presence, std::chrono::milliseconds lock_wait,
                 const char* noun)
    : noun_(noun), path_(anchored(resolve(path, presence))), lock_(path_, lock_wait, noun) {
    check_key_is_not_stranded(path_);
    if (presence == Presence::optional) erase_unfinished_change();
    if (presence == Presence::optional && !status_of(path_)) return;
    current_.emplace(path_, O_RDWR | O_NOFOLLOW);
    // Where a rename is a link and an unlink, a temporary name can be left as the key's second
    // name.
    const Path draft = draft_of(path_);
    for (const Path& other : {draft, temporary()}) {
        if (current_->is_at(other)) erase_leftover(other);
    }
    if (presence == Presence::required && status_of(draft)) {
        fail(Errc::storage,
             "{}: a command that was replacing this key was cut off, perhaps after it had replaced "
             "the public key and the ratchet file. Run it again to finish, or remove {} to try the "
             "old key",
             path_.string(), draft.string());
    }
    check_sole_name();
    if (geteuid() == 0 && lock_.status().st_nlink == 1) copy_owner(lock_, current_->status());
}

void KeyFile::erase_unfinished_change() const {
    erase_leftover(temporary());
}

std::string KeyFile::advice_on_unfinished_change() const {
    if (!holds_whole_key(temporary())) return "";
    return formatted(
        ". {} was left by a change that was cut off, and may be the latest key; to try it, run: mv "
        "{} {}",
        temporary().string(), shell_word(temporary()), shell_word(path_));
}

void KeyFile::check_sole_name() const {
    if (!current_) return;
    if (!current_->is_at(path_)) {
        fail(Errc::storage, "{}: {} was moved or replaced while in use", path_.string(), noun_);
    }
    if (current_->status().st_nlink > 1) {
        fail(Errc::storage,
             "{}: {} has a second hard link, which an update would destroy; remove that link",
             path_.string(), noun_);
    }
}

SecretBuffer KeyFile::read(const Path& name) {
    check_private(current_.value(), name);
    // The previous signer may have been stopped after its rename, but before it synced the folder.
    sync_folder_of(path_);
    return current_.value().read_to_end(max_secret_file_bytes);
}

StagedFile KeyFile::stage(const Path& temporary, ByteView text) const {
    check_sole_name();
    const auto owner = current_ ? std::optional(current_->status()) : std::nullopt;
    return StagedFile::owner_only(path_, temporary, text, owner);
}

void KeyFile::replace(ByteView text) {
    // Signals are deferred for as long as `staged` exists, and so until the old key has been wiped.
    StagedFile staged = stage(temporary(), text);
    install(staged);
}

void KeyFile::install(StagedFile& staged) {
    try {
        staged.rename(current_.has_value());
    } catch (const Error&) {
        // On NFS a rename can fail half way, or report a failure after it has succeeded.
        if (current_ && !current_->is_at(path_)) staged.keep();
        throw;
    }
    std::optional<File> old = std::exchange(current_, staged.release());
    try {
        // Until the folder is synced, a crash could bring the old file back, so it must stay whole.
        sync_folder_of(path_);
        if (old) old->wipe();
    } catch (const Error& error) {
        throw Error(
            Errc::storage,
            formatted("{}: {} has changed, but {}: {}", path_.string(), noun_,
                      old ? "its old secret may survive on disk" : "may not survive a crash",
                      error.what()));
    }
    if (is_tidied_when_idle_) wiped_ = std::move(old);
}

void KeyFile::tidy_up() {
    is_tidied_when_idle_ = true;
    wiped_.reset();
}

}  // namespace fsig::detail
