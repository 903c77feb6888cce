#include "log/rotation.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <charconv>

#include "log/seals_file.hpp"
#include "src/fail.hpp"

namespace fsig::detail {

namespace {

void move_file(const Path& from, const Path& to, bool replace = false) {
    File(from, O_RDONLY | O_NOFOLLOW).rename(to, replace);
}

}  // namespace

Rotation::Rotation(Path log, Period closing)
    : log_(std::move(log)),
      closing_(closing),
      archive_(formatted("{}.{:010}", log_.string(), closing.value)) {}

std::optional<Rotation> Rotation::that_makes(const Path& archive) {
    const std::string suffix = archive.extension();
    Period closing{};
    if (!suffix.empty())
        std::from_chars(suffix.data() + 1, suffix.data() + suffix.size(), closing.value);
    Rotation rotation(Path(archive).replace_extension(), closing);
    return rotation.archive_ == archive ? std::optional(std::move(rotation)) : std::nullopt;
}

void Rotation::check_possible() const {
    for (const Path& path : {archive_, seals_path(archive_)}) {
        if (status_of(path))
            fail(
                Errc::exists,
                "{}: is in the way of the rotation, which needs that name; move the file elsewhere",
                path.string());
    }
    check_folder_writable(log_, "rename it in its folder");
}

bool Rotation::is_finished() const {
    const Path seals = seals_path(log_);
    return !SealsFile::is_begun(seals) && (!status_of(seals) || status_of(seals_path(archive_)));
}

void Rotation::finish(bool with_records) const {
    if (is_finished()) return;
    if (with_records && status_of(log_)) move_file(log_, archive_);
    sync_folder_of(log_);
    move_file(seals_path(log_), seals_path(archive_));
    sync_folder_of(log_);
}

void Rotation::undo() const {
    if (is_finished()) {
        const auto begun = status_of(log_);
        if (!status_of(archive_) || (begun && begun->st_size != 0))
            fail(Errc::exists, "{}: its rotation has gone too far to be undone", log_.string());
        if (begun && unlink(log_.c_str()) != 0) fail_on(log_, "remove it");
        sync_folder_of(log_);
        move_file(seals_path(archive_), seals_path(log_), true);
        sync_folder_of(log_);
    }
    if (!status_of(log_)) move_file(archive_, log_);
    sync_folder_of(log_);
}

}  // namespace fsig::detail
