#include "keys/store/outputs.hpp"

#include <algorithm>

#include "formats/armor_reader.hpp"
#include "formats/ratchet_format.hpp"
#include "formats/seals_reader.hpp"
#include "formats/secret_key_format.hpp"
#include "keys/store/key_file.hpp"
#include "sequencer/api/storage.hpp"
#include "src/fail.hpp"
#include "src/os/staged_file.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// A cardano-cli signing key counts as a secret key.
std::optional<Kind> kind_of_file(const Path& path) {
    const ScrubOnExit scrub;
    const SecretBuffer start = start_of_file(path);
    if (text_of(start.view()).find("\"KesSigningKey_") != std::string::npos)
        return Kind::secret_key;
    return kind_at(start);
}

Path uncompressed_name(Path path) {
    const bool is_compressed =
        std::ranges::count(compressors_endings, path.extension().native()) != 0;
    return is_compressed ? path.replace_extension() : path;
}

/// Whether a file is there, as it is or compressed.
bool is_there_in_any_form(const Path& path) {
    const auto is_there = [&](const char* ending) { return name_is_taken(Path(path) += ending); };
    return is_there("") || std::ranges::any_of(compressors_endings, is_there);
}

/// Seals that are damaged, or in a compression that we do not read, are known by their name.
bool is_named_as_seals(const Path& path) {
    Path name = uncompressed_name(path);
    return name.extension() == ".seals" && is_there_in_any_form(name.replace_extension());
}

/// Whether `path` is a log that has seals, perhaps compressed. After a crash in a rotation, the
/// seals of LOG.NUMBER are still LOG.seals.
bool holds_sealed_records(const Path& path) {
    const auto is_sealed = [](const Path& log) { return is_there_in_any_form(seals_path(log)); };
    Path name = uncompressed_name(path);
    if (is_sealed(path) || is_sealed(name)) return true;
    const std::string ending = name.extension();
    return ending.size() > 1 && ending.find_first_not_of("0123456789", 1) == std::string::npos &&
           is_sealed(name.replace_extension());
}

/// A key cannot revoke a period that it has left, so a revocation may only be made stronger.
void check_revokes_as_much(const Path& path, std::string_view text) {
    std::vector<Revocation> old;
    try {
        old = read_revocations(path);
    } catch (const Error& error) {
        if (error.code() != Errc::malformed) throw;
    }
    for (const Revocation& lost : old) {
        if (std::ranges::none_of(parse_revocations(text), [&](const Revocation& kept) {
                return kept.fingerprint == lost.fingerprint && kept.cutoff <= lost.cutoff;
            }))
            fail(
                Errc::storage,
                "{}: revokes another key or an earlier period; remove it first if you mean to lose "
                "that",
                path.string());
    }
}

void check_is_no_key(const Path& path) {
    if (holds_secret_key(path)) {
        fail(Errc::storage, "{}: is a secret key, and only a new key may replace one",
             path.string());
    }
}

}  // namespace

bool detail::check_place(const Path& path, Overwrite overwrite) {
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

void detail::check_holds_nothing_but(const Path& path, std::optional<FileKind> kind) {
    if (holds_ratchet(path))
        fail(Errc::storage, "{}: is a ratchet file, which a key needs", path.string());
    if (text_of(start_of_file(path).view()).starts_with(saved_state_kind))
        fail(Errc::storage, "{}: is a sequencer's state, which cannot be made again",
             path.string());
    if (holds_seals(path) || is_named_as_seals(path))
        fail(Errc::storage, "{}: holds a log's seals, which cannot be made again", path.string());
    const std::optional<Kind> found = kind_of_file(path);
    if (!found || found == kind) return;
    check_is_no_key(path);
    fail(Errc::storage, "{}: is {}, and only a file of that kind may replace it", path.string(),
         described(*found));
}

void detail::check_is_no_log(const Path& path) {
    if (holds_sealed_records(path))
        fail(Errc::storage, "{}: is a sealed log, which cannot be made again", path.string());
}

void detail::check_new_ratchet_file(const Path& path) {
    if (name_is_taken(path))
        fail(Errc::storage, "{}: exists; remove it if no key needs it", path.string());
    check_place(path, Overwrite::no);
}

void check_output(const Path& path, Overwrite overwrite, std::optional<FileKind> kind) {
    if (!check_place(path, overwrite)) return;
    check_is_no_key(path);
    check_holds_nothing_but(path, kind ? kind : kind_of_file(path));
    check_is_no_log(path);
}

void write_file(const Path& path, std::string_view text, Overwrite overwrite) {
    check_output(path, overwrite);
    if (overwrite == Overwrite::yes && status_of(path)) {
        const auto kind = kind_at(SecretBuffer::copy_of(bytes_of(text.substr(0, 4096))));
        check_holds_nothing_but(path, kind);
        if (kind_of_file(path) == Kind::revocation) check_revokes_as_much(path, text);
    }
    StagedFile::open_to_all(path, bytes_of(text)).commit(overwrite == Overwrite::yes);
}

}  // namespace fsig
