#pragma once

#include <chrono>
#include <optional>

#include "src/os/locked_file.hpp"
#include "src/os/staged_file.hpp"

namespace fsig::detail {

/// Fails with `storage` if anyone but the file's owner can read or write it.
void check_private(const File& file, const Path& name);

/// Overwrites and removes a file that may hold a secret, if there is one.
void erase_leftover(const Path& path);

/// Fails with `storage`, saying what to do, if the key is *stranded*: `path` holds no complete key,
/// but an interrupted change has left one beside it. This can happen on NFS, where a rename first
/// moves an open target out of the way.
void check_key_is_not_stranded(const Path& path);

/// The place of a secret key on disk, locked against all other users of it.
///
/// The lock is on a file of its own: a lock on the key would stay with the old file when the new
/// one is renamed over it, and exclude nobody.
class KeyFile {
public:
    static constexpr std::string_view lock_suffix = ".lock";
    /// The suffix of the temporary file that holds the key's next state.
    static constexpr std::string_view temporary_suffix = ".fsig-new";
    /// The suffix of a *draft*: a new, unused key that waits under this name until its public key
    /// and ratchet file are in place.
    static constexpr std::string_view draft_suffix = ".fsig-gen";

    enum class Presence { required, optional };

    /// Resolves symbolic links, and takes the lock. With `optional`, the key is about to be
    /// replaced, so it also calls `erase_unfinished_change`.
    /// Errors: `key_in_use`; `storage`, also if the key is stranded or could not be safely
    /// replaced, or if it is `required` and a draft beside it shows that its replacement was
    /// interrupted.
    KeyFile(const Path& path, Presence presence, std::chrono::milliseconds lock_wait,
            const char* noun = "the key");

    [[nodiscard]] const Path& path() const { return path_; }

    /// Wipes the next state that an interrupted change left behind. Call it only once the key has
    /// opened: if the key file was restored from a backup, the leftover may be all that still
    /// works.
    void erase_unfinished_change() const;
    /// A sentence to add to an error, if there is such a leftover. Otherwise it is empty.
    [[nodiscard]] std::string advice_on_unfinished_change() const;

    /// Reads the key file, after syncing its folder so that a crash cannot bring back an older key.
    /// Errors: include those of `check_private`, which call the file `name`.
    [[nodiscard]] SecretBuffer read(const Path& name);

    /// Makes `text` the key, durably, and then overwrites the old one. If there is no key, it never
    /// replaces a file that has appeared meanwhile. Errors: `storage`, `exists`.
    void replace(ByteView text);

    /// `write_draft` and then `install` do the work of `replace` in two steps, for a new key.
    [[nodiscard]] StagedFile write_draft(ByteView text) const {
        return stage(draft_of(path_), text);
    }
    void install(StagedFile& staged);

    /// For an owner that calls this whenever it is idle. Closing a replaced file frees its blocks,
    /// which can take longer than a sync. So from now on that file, once it is wiped, stays open
    /// until the next such call or the next change.
    void tidy_up();

    [[nodiscard]] static Path draft_of(Path key) { return key += draft_suffix; }

private:
    /// The lock file stays for as long as there is a key. The destructor removes it if there is
    /// none.
    class Lock : public LockedFile {
    public:
        Lock(const Path& key, std::chrono::milliseconds wait, const char* noun);
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;
        ~Lock();
    };

    [[nodiscard]] Path temporary() const { return Path(path_) += temporary_suffix; }
    [[nodiscard]] StagedFile stage(const Path& temporary, ByteView text) const;
    void check_sole_name() const;

    const char* noun_;  // what errors call the file
    Path path_;
    Lock lock_;
    std::optional<File> current_;
    std::optional<File> wiped_;
    bool is_tidied_when_idle_ = false;
};

}  // namespace fsig::detail
