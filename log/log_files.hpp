#pragma once

#include <chrono>
#include <vector>

#include "formats/seals_reader.hpp"

/// Turns the names that a user gives, as from the pattern LOG*, into a log's files in their order.
namespace fsig::detail {

/// Waits for a writer that is in the middle of a rotation, or about to make a file's first seal.
/// One of these waits for 1.5 seconds in all.
class Patience {
public:
    /// Calls `attempt` until it returns true and throws no `storage` error, or the time is up. The
    /// last call's error is passed on.
    void until(const std::function<bool()>& attempt);

private:
    std::chrono::steady_clock::duration left_ = std::chrono::milliseconds(1500);
};

/// One of a log's files, and the file of its seals. Either may be missing.
struct LogFile {
    Path records;
    Compression records_compression = Compression::none;
    Path seals;
    Compression seals_compression = Compression::none;
    /// Only the seals were named, and their log is not there.
    bool lacks_records = false;

    /// The seals of X are X.seals or X.seals.gz. Where X.gz has no such seals of its own, it is
    /// taken to be X compressed, and has those of X. Errors: `unsupported` for other compressors'
    /// names.
    [[nodiscard]] static LogFile named(const Path& records);

    /// Returns null if there is no file of seals. Errors: those of `SealsReader`.
    [[nodiscard]] std::unique_ptr<SealsReader> open_seals(
        ContentReader::Listener listener = {}) const;
};

/// The name that a rotation gave to the file before `records`, whose first seal is `opening`.
[[nodiscard]] Path name_before(const Path& records, const Seal& opening);

enum class Needed { records_and_seals, seals };

/// Returns the files in the order of their first seals, which are not verified. A file with no seal
/// goes by the period in its name, or else last.
/// Errors: `invalid_argument`, `storage`, `unsupported`.
[[nodiscard]] std::vector<LogFile> find_log_files(std::span<const Path> names, Needed needed,
                                                  Patience& patience);

enum class AtDamage { fail_at_once, fail_at_the_end };

/// Calls `use` with each of a file's seals until it returns false, for callers that verify nothing.
/// Errors: `malformed` if the file has no header or a seal is damaged.
void for_each_seal(const LogFile& file,
                   const std::function<bool(const Digest& key, const Seal&)>& use,
                   AtDamage at_damage = AtDamage::fail_at_once);

}  // namespace fsig::detail
