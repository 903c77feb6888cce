#pragma once

#include <map>

#include "log/log_files.hpp"

/// Tells by their content which seals a file of records belongs to. Damage to either is ignored
/// here, and is reported by whoever verifies them.
namespace fsig::detail {

/// A file of seals whose records are looked for, and what it says of them.
struct Wanted {
    LogFile file;
    bool is_given;
    bool is_paired = false;
    Period first{};
    std::uint64_t size = 0;
    Seal::Prefix start{};  // the shortest beginning whose hash is known
    Seal last_with_bytes{};
    Time closed = max_time;
    bool in_doubt = false;
    bool may_have_tail = false;

    Wanted(LogFile seals, bool given);

    [[nodiscard]] LogFile with(const LogFile& records) const {
        return {.records = records.records,
                .records_compression = records.records_compression,
                .seals = file.seals,
                .held_seals = file.held_seals};
    }
};

/// A file of records that has no seals under its name.
struct Loose {
    LogFile file;
    /// gzip gives only the lowest 32 bits, and only of its last member. So this is a hint.
    std::uint32_t size = 0;
    bool is_empty = false;
    std::pair<time_t, long> modified;

    explicit Loose(LogFile records);
};

/// Seals, by the length and then the hash of their records' beginning.
class Beginnings {
public:
    void add(Wanted& wanted) { all_[wanted.start.end].emplace(wanted.start.data, &wanted); }

    /// Removes and returns the seals that fit this file best, if any fit its beginning.
    [[nodiscard]] Wanted* take_best_for(const Loose& loose);

private:
    std::map<std::uint64_t, std::multimap<Digest, Wanted*>> all_;
};

}  // namespace fsig::detail
