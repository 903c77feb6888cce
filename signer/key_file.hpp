#pragma once

#include <chrono>
#include <optional>

#include "fsig/error.hpp"
#include "src/locked_file.hpp"

namespace fsig::detail {

/// Errors: `storage` if anyone but its owner can read or write it.
void check_private(const File& file);

/// The place of a secret key on disk, locked against all other users of it.
///
/// The lock is on a file of its own that is never deleted: a lock on the key would stay with the
/// old file when the new one is renamed over it, and exclude nobody.
class KeyFile {
public:
    static constexpr std::string_view lock_suffix = ".lock";
    static constexpr std::string_view temporary_suffix = ".fsig-new";

    /// A failure that came after the new key had taken the old one's name.
    struct Unfinished : Error {
        using Error::Error;
    };

    enum class Presence { required, optional };

    /// Resolves symbolic links, takes the lock and wipes what an interrupted change left behind.
    /// Errors: `key_in_use`; `storage`, also for a key that could not be safely replaced.
    KeyFile(const Path& path, Presence presence, std::chrono::milliseconds lock_wait);

    /// What it returns is durable. Errors: also as `check_private`.
    [[nodiscard]] SecretBuffer read();

    /// Makes `text` the key, durably, and then overwrites the old one. If there is no key, it never
    /// replaces a file that has appeared meanwhile. Errors: `storage`, `exists`, `Unfinished`.
    void replace(ByteView text);

private:
    [[nodiscard]] Path temporary() const { return Path(path_) += temporary_suffix; }
    void remove_leftover() const;
    void check_sole_name() const;

    Path path_;
    LockedFile lock_;
    std::optional<File> current_;
};

}  // namespace fsig::detail
