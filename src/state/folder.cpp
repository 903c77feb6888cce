#include "src/state/folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>

namespace fsig::detail {
namespace {

/// By the XDG Base Directory Specification, a relative path counts as not set.
std::optional<Path> absolute_setting(const char* name) {
    const char* const value = secure_getenv(name);
    return value != nullptr && *value == '/' ? std::optional<Path>(value) : std::nullopt;
}

}  // namespace

std::optional<Path> state_folder() {
    if (const auto state = absolute_setting("XDG_STATE_HOME")) return *state / "fsig";
    if (const auto home = absolute_setting("HOME")) return *home / ".local/state/fsig";
    return std::nullopt;
}

// NOLINTNEXTLINE(misc-no-recursion): once for each part of the path
bool make_state_folder(const Path& folder) {
    // Root may be running with another user's HOME. What it made there would lock that user out.
    if (struct stat status{}; stat(folder.c_str(), &status) == 0)
        return geteuid() != 0 || status.st_uid == 0;
    if (!folder.has_relative_path() || !make_state_folder(folder.parent_path()) ||
        (mkdir(folder.c_str(), 0700) != 0 && errno != EEXIST))
        return false;
    sync_folder_of(folder);
    return true;
}

}  // namespace fsig::detail
