#pragma once

#include <vector>

#include "formats/seals_reader.hpp"

namespace fsig::detail {

/// One of a log's files, and the file of its seals. Either may be missing.
struct LogFile {
    Path records;
    Compression records_compression = Compression::none;
    Path seals;
    /// No file that was given holds the records. `records` is then the name that goes with `seals`.
    bool lacks_records = false;
    /// A file that holds those records, but was not given.
    std::optional<Path> left_out{};
    /// A writer may rename its current files at any moment, so those are kept open.
    std::shared_ptr<const File> held_records{}, held_seals{};

    /// The seals of X are X.seals or X.seals.gz. Where X.gz has no such seals of its own, it is
    /// taken to be X compressed, and has those of X. Errors: `unsupported` for other compressors'
    /// names.
    [[nodiscard]] static LogFile named(const Path& records);
    [[nodiscard]] static LogFile from_its_seals(const Path& seals);

    [[nodiscard]] bool has_seals() const { return held_seals || status_of(seals); }
    /// The name that goes with `seals`. Another program may have given the records another.
    [[nodiscard]] Path own_name() const;
    /// The period of the seal that closed it, if a rotation has put that in the name of its seals.
    [[nodiscard]] std::optional<Period> closing() const;
    /// The name that it had while it was being written.
    [[nodiscard]] Path live_name() const;
    /// The file before it, under the names that a rotation gives. `opening` is its own first seal.
    [[nodiscard]] LogFile before(const Seal& opening) const;

    /// Returns null if there is no file of seals. Errors: those of `SealsReader`.
    [[nodiscard]] std::unique_ptr<SealsReader> open_seals(
        ContentReader::Listener listener = {}) const;
    [[nodiscard]] ContentReader open_records(ContentReader::Listener listener = {}) const;
    /// The first seal that is not damaged, if it is near the start.
    [[nodiscard]] std::optional<Seal> first_seal() const;
};

/// Returns null if the file can't be opened. If it stays so, whoever needs the file reports that.
[[nodiscard]] std::shared_ptr<const File> held_open(const Path& path);

[[nodiscard]] Path without_extension(std::string_view extension, Path path);

/// Whether this is the name of a file of seals. A log may have any name, so a file that has seals
/// of its own is a log.
[[nodiscard]] bool names_seals(const Path& name);

/// The files in a folder whose names start with `start`. It is empty if the folder can't be read.
[[nodiscard]] std::vector<Path> files_in(const Path& folder, std::string_view start);

/// Those that may be rotations of `log`: for app.log, such as app.log.1 and app-20300101.log.
[[nodiscard]] std::vector<Path> rotations_in(const Path& folder, const Path& log);

enum class AtDamage { fail_at_once, fail_at_the_end };

/// Calls `use` with each of a file's seals until it returns false, for callers that verify nothing.
/// Errors: `malformed` if the file has no header or a seal is damaged.
void for_each_seal(const LogFile& file,
                   const std::function<bool(const Digest& key, const Seal&)>& use,
                   AtDamage at_damage = AtDamage::fail_at_once);

}  // namespace fsig::detail
