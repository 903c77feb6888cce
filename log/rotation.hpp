#pragma once

#include "fsig/period.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// The renaming of a log's two files, from LOG and LOG.seals to LOG.N and LOG.N.seals. N is the
/// period of the seal that closes them.
class Rotation {
public:
    Rotation(Path log, Period closing);
    /// The rotation that gives a file this name, if there is one.
    [[nodiscard]] static std::optional<Rotation> that_makes(const Path& archive);

    [[nodiscard]] const Path& log() const { return log_; }
    [[nodiscard]] const Path& archive() const { return archive_; }
    [[nodiscard]] Period closing() const { return closing_; }

    /// Errors: `exists` if a file has one of the new names; `storage` if the folder can't be
    /// written.
    void check_possible() const;

    /// The log is renamed before its seals, so the rotation is unfinished for as long as the seals
    /// have their old name.
    [[nodiscard]] bool is_finished() const;
    /// Renames what has not been renamed yet. It leaves LOG alone unless `with_records`, since
    /// another program may have taken the records already. Errors: `exists`, `storage`.
    void finish(bool with_records) const;
    /// Gives the files their old names again, in place of new files that hold no record and no
    /// seal. A crash meanwhile leaves a state from which `finish` can go on. Errors: `exists`,
    /// `storage`.
    void undo() const;

private:
    Path log_;
    Period closing_;
    Path archive_;
};

}  // namespace fsig::detail
