#include "signer/store/outputs.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "signer/formats/armor.hpp"
#include "signer/store/key_file.hpp"
#include "src/fail.hpp"
#include "src/os/staged_file.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Empty unless it is a regular file.
SecretBuffer start_of(const Path& path) {
    if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return {};
    SecretBuffer start(4096);
    start.resize(File(path, O_RDONLY).read_some(start.span()));
    return start;
}

}  // namespace

bool detail::holds_secret_key(const Path& path) {
    const ScrubOnExit scrub;
    return starts_like(Kind::secret_key, start_of(path));
}

bool holds_setup_proof(const Path& path) {
    const ScrubOnExit scrub;
    return starts_like(Kind::setup_proof, start_of(path));
}

bool detail::holds_ratchet(const Path& path) {
    return text_of(start_of(path).view()).starts_with(ratchet_mark);
}

bool detail::holds_seals(const Path& path) {
    return text_of(start_of(path).view()).starts_with(seals_mark);
}

void detail::check_folder_writable(const Path& path, std::string_view action) {
    // Reading is needed to sync it.
    if (faccessat(AT_FDCWD, folder_of(path).c_str(), R_OK | W_OK | X_OK, AT_EACCESS) != 0) {
        fail_on(path, action);
    }
}

bool detail::check_replaceable(const Path& path, Overwrite overwrite) {
    if (path.filename().empty()) {
        fail(Errc::storage, "'{}' is not the name of a file", path.string());
    }
    const auto status = status_of(path);
    if (status && !S_ISREG(status->st_mode)) {
        fail(Errc::storage, "{}: cannot write it: it is {}", path.string(),
             S_ISLNK(status->st_mode) ? "a symbolic link; name the file that it leads to"
                                      : "not a regular file");
    }
    if (path.extension() == KeyFile::temporary_suffix ||
        path.extension() == KeyFile::draft_suffix ||
        (path.extension() == KeyFile::lock_suffix &&
         holds_secret_key(Path(path).replace_extension()))) {
        fail(Errc::storage, "{}: cannot write it: a secret key needs that name", path.string());
    }
    if (status && overwrite == Overwrite::no) {
        fail(Errc::exists, "{}: already exists", path.string());
    }
    check_folder_writable(path, "create it");
    return status.has_value();
}

void check_output(const Path& path, Overwrite overwrite) {
    if (!check_replaceable(path, overwrite)) return;
    if (holds_ratchet(path))
        fail(Errc::storage, "{}: is a ratchet file, which a key needs", path.string());
    if (holds_seals(path))
        fail(Errc::storage, "{}: holds a log's seals, which cannot be made again", path.string());
    if (holds_secret_key(path)) {
        fail(Errc::storage, "{}: is a secret key, and only a new key may replace one",
             path.string());
    }
}

void write_file(const Path& path, std::string_view text, Overwrite overwrite) {
    check_output(path, overwrite);
    StagedFile::open_to_all(path, bytes_of(text)).commit(overwrite == Overwrite::yes);
}

}  // namespace fsig
