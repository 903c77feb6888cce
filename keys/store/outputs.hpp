#pragma once

#include "fsig/files.hpp"
#include "src/os/file.hpp"

/// The parts of `check_output`, for the files that have rules of their own.
namespace fsig::detail {

/// Checks that a file can be put at `path`, whatever is there now. Returns whether one is there.
bool check_place(const Path& path, Overwrite overwrite);

/// Fails with `storage` if `path` holds a ratchet, seals, or a key or another file of fsig's that
/// is not of this `kind`.
void check_holds_nothing_but(const Path& path, std::optional<FileKind> kind);

/// Fails with `storage` if the file at `path` holds the records of a sealed log.
void check_is_no_log(const Path& path);

/// Checks that a ratchet file can be made at `path`.
void check_new_ratchet_file(const Path& path);

}  // namespace fsig::detail
