#pragma once

#include <chrono>

#include "log/log_files.hpp"

namespace fsig::detail {

/// Turns the names that a user gives, as from the pattern LOG*, into a log's files in their order.
/// A writer or logrotate may be renaming them meanwhile.
class LogFinder {
public:
    enum class Needed : std::uint8_t {
        records_and_seals,
        seals_and_names,  ///< the names of the files of records, if there are any
        seals,
    };

    /// The records of the seals up to `retired` may have been deleted.
    LogFinder(std::span<const Path> names, Needed needed, std::optional<Period> retired = {});

    /// Returns the files in the order of their first seals, which are not verified. A file with no
    /// seal goes by the period in its name, or else last.
    /// Errors: `invalid_argument`, `storage`, `unsupported`.
    [[nodiscard]] std::vector<LogFile> find();

    /// Call this when the files that `find` gave were not in order. If a rotation may be the cause,
    /// this brings the names up to date, and returns true. It does so only a limited number of
    /// times.
    [[nodiscard]] bool has_moved_on();

private:
    [[nodiscard]] std::vector<LogFile> arrange();
    void hold_live_files();
    [[nodiscard]] std::vector<LogFile> files_named() const;
    [[nodiscard]] std::vector<ino_t> inodes() const;

    std::vector<Path> names_;
    Needed needed_;
    std::optional<Period> retired_;
    std::chrono::system_clock::time_point began_ = std::chrono::system_clock::now();
    int tries_left_ = 20;

    // These are of the latest `find`.
    std::vector<ino_t> inodes_;  // of the names, with 0 for those that were not there
    struct Live {
        LogFile file;
        std::uint64_t size = 0;  // of its records
    };
    std::vector<Live> live_;
};

}  // namespace fsig::detail
