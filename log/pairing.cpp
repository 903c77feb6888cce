#include "log/pairing.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <set>

#include "log/matching.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

class Pairing {
public:
    explicit Pairing(std::optional<Period> retired) : retired_(retired) {}

    std::vector<LogFile> run(std::vector<LogFile> files) {
        for (LogFile& file : files) sort_in(std::move(file));
        add_seals_beside();
        loose_.sort([](const Loose& a, const Loose& b) { return a.modified < b.modified; });
        wanted_.sort([](const Wanted& a, const Wanted& b) { return a.first < b.first; });
        pair_by_name_alone();
        pair_alike(loose_, [&](Wanted& wanted, const Loose& loose) { pair(wanted, loose); });
        pair_the_rest();
        // The current seals are the newest, so they link nothing that was given.
        wanted_.remove_if([](const Wanted& wanted) {
            return !wanted.is_given && !wanted.is_paired && !wanted.file.closing();
        });
        name_left_out();
        keep_unpaired_seals();
        for (Loose& loose : loose_) {
            if (!loose.is_empty || done_.empty()) done_.push_back(std::move(loose.file));
        }
        return std::move(done_);
    }

private:
    /// Seals leave the file with their name only if that is empty. Otherwise an intruder could
    /// change a log, and leave a true copy under some other name to be verified in its place.
    static bool is_free(const LogFile& file) {
        return file.lacks_records || (file.held_records && file.held_records->size() == 0);
    }

    void sort_in(LogFile file) {
        if (!file.has_seals()) return static_cast<void>(loose_.emplace_back(std::move(file)));
        seals_.insert(file.seals);
        logs_.insert(file.live_name());
        records_.insert(file.records);
        if (is_free(file)) {
            Wanted wanted(file, true);
            // A writer may have filled the file, and sealed it, before its seals were read.
            if (is_free(file)) return wanted_.push_back(std::move(wanted));
        }
        done_.push_back(std::move(file));
    }

    /// With no seals given, the log is the one nearby whose name is most like the file's.
    void guess_the_log() {
        const Path& records = loose_.front().file.records;
        const Path folder = records.parent_path();
        const bool has_parent =
            folder.has_filename() && folder.filename() != "." && folder.filename() != "..";
        std::size_t longest = 0;
        for (const Path& near :
             {folder, has_parent ? folder.parent_path() : folder / "..", Path()}) {
            for (const Path& name : files_in(near, records.filename().native().substr(0, 1))) {
                const Path log = LogFile::from_its_seals(name).live_name();
                if (!names_seals(name) ||
                    !records.filename().native().starts_with(log.stem().native()))
                    continue;
                const std::string theirs = log.filename();
                const auto alike = static_cast<std::size_t>(
                    std::ranges::mismatch(theirs, records.filename().string()).in1 -
                    theirs.begin());
                if (alike > longest) std::tie(logs_, longest) = std::pair(std::set{log}, alike);
            }
        }
    }

    void add_seals_beside() {
        if (logs_.empty() && !loose_.empty()) guess_the_log();
        if (logs_.size() > most_logs) return;
        for (const Path& log : logs_) {
            for (const Path& name : files_in(log.parent_path(), log.filename().native())) {
                LogFile file = LogFile::from_its_seals(name);
                if (seals_.contains(name) || !names_seals(name) || file.live_name() != log)
                    continue;
                if (!file.closing()) {
                    file.held_seals = held_open(name);
                    if (!file.held_seals) continue;
                }
                const auto own = status_of(file.records);
                if ((!own || own->st_size == 0) && !status_of(file.records.native() + ".gz"))
                    wanted_.emplace_back(file, false);
            }
        }
    }

    /// A file that has the name of some seals, but lies in another folder.
    void pair_by_name_alone() {
        std::map<Path, Wanted*> by_name;
        for (Wanted& wanted : wanted_) {
            if (wanted.file.closing()) by_name.emplace(wanted.file.own_name().filename(), &wanted);
        }
        loose_.remove_if([&](const Loose& loose) {
            const auto found =
                by_name.extract(without_extension(".gz", loose.file.records.filename()));
            if (found) pair(*found.mapped(), loose);
            return !found.empty();
        });
    }

    /// Calls `use` with each file that begins as some seals say, and removes it from `files`. Going
    /// by size first keeps the work linear.
    void pair_alike(std::list<Loose>& files,
                    const std::function<void(Wanted&, const Loose&)>& use) {
        // Seals whose records may be gone must not take a like file from those that need one.
        for (const auto& [by_size, is_retired] :
             {std::pair(true, false), {true, true}, {false, false}, {false, true}}) {
            std::map<std::uint32_t, Beginnings> groups;
            for (Wanted& wanted : wanted_) {
                if (!wanted.is_paired && !wanted.file.left_out && wanted.size != 0 &&
                    needs_records(wanted) != is_retired)
                    groups[by_size ? static_cast<std::uint32_t>(wanted.size) : 0].add(wanted);
            }
            files.remove_if([&](const Loose& loose) {
                const auto group = groups.find(by_size ? loose.size : 0);
                Wanted* const best =
                    group == groups.end() ? nullptr : group->second.take_best_for(loose);
                if (best == nullptr) return false;
                use(*best, loose);
                return true;
            });
        }
    }

    void pair(Wanted& wanted, const Loose& loose) {
        wanted.is_paired = true;
        done_.push_back(wanted.with(loose.file));
    }

    [[nodiscard]] bool needs_records(const Wanted& wanted) const {
        return !wanted.is_paired && wanted.size != 0 &&
               (!retired_ || wanted.last_with_bytes.period > *retired_);
    }

    /// What is left has been changed or has lost its beginning, or has no sealed bytes at all. The
    /// nearest size gives the most useful report.
    void pair_the_rest() {
        std::multimap<std::uint64_t, Wanted*> by_size;
        for (Wanted& wanted : wanted_) {
            if (needs_records(wanted)) by_size.emplace(wanted.size, &wanted);
        }
        auto unsealed = wanted_.begin();
        loose_.remove_if([&](const Loose& loose) {
            if (loose.is_empty || loose.file.closing() || logs_.contains(loose.file.records))
                return false;
            unsealed = std::find_if(unsealed, wanted_.end(), [](const Wanted& wanted) {
                return !wanted.is_paired && wanted.size == 0 && wanted.may_have_tail;
            });
            auto nearest = by_size.lower_bound(loose.size);
            if (nearest == by_size.end() && unsealed != wanted_.end())
                return pair(*unsealed, loose), true;
            if (by_size.empty()) return false;
            if (nearest == by_size.end() ||
                (nearest != by_size.begin() && !nearest->second->in_doubt &&
                 loose.size - std::prev(nearest)->first < nearest->first - loose.size))
                --nearest;
            pair(*nearest->second, loose);
            by_size.erase(nearest);
            return true;
        });
        // A copy is empty if the first of the lines came while it was being made.
        for (const auto& [size, wanted] : by_size) {
            const auto empty = std::ranges::find_if(loose_, &Loose::is_empty);
            if (empty == loose_.end()) return;
            if (!wanted->in_doubt) continue;
            pair(*wanted, *empty);
            loose_.erase(empty);
        }
    }

    void name_left_out() {
        if (logs_.size() > most_logs || std::ranges::none_of(wanted_, [&](const Wanted& wanted) {
                return needs_records(wanted);
            }))
            return;
        for (const LogFile& file : done_) records_.insert(file.records);
        std::list<Loose> others;
        for (const Path& log : logs_) {
            for (const Path& name : rotations_in(log.parent_path(), log)) {
                try {
                    if (records_.contains(name) || names_seals(name)) continue;
                    if (LogFile file = LogFile::named(name); !file.has_seals())
                        others.emplace_back(std::move(file));
                } catch (const Error&) {
                    continue;  // It was not given, so it need not be readable.
                }
            }
        }
        pair_alike(others, [](Wanted& wanted, const Loose& loose) {
            wanted.file.left_out = loose.file.records;
        });
    }

    /// Of the seals that were not given, only those are kept that link the others, or lead up to
    /// them and cover nothing.
    void keep_unpaired_seals() {
        std::optional<Period> oldest;
        std::optional<Period> newest;
        const auto widen = [&](Period period) {
            oldest = std::min(oldest.value_or(period), period);
            newest = std::max(newest.value_or(period), period);
        };
        const bool has_others =
            std::ranges::any_of(wanted_, [](const Wanted& wanted) { return !wanted.is_given; });
        for (const LogFile& file : done_) {
            if (const auto first = has_others ? file.first_seal() : std::nullopt)
                widen(first->period);
        }
        for (const Wanted& wanted : wanted_) {
            if (wanted.is_given) widen(wanted.first);
        }
        bool reaches_back = true;
        // NOLINTNEXTLINE(modernize-loop-convert): Clang 16 cannot compile this library's views
        for (auto each = wanted_.rbegin(); each != wanted_.rend(); ++each) {
            if (each->is_paired || !oldest || !newest || each->first > *newest) continue;
            if (each->first < *oldest) reaches_back &= each->size == 0 && !retired_;
            if (!reaches_back) break;
            // An empty file is not the one that was deleted, or that was left out.
            each->file.lacks_records |=
                each->size != 0 && (!needs_records(*each) || each->file.left_out);
            done_.push_back(each->file);
        }
    }

    /// More names than this are not those of one log and its rotations.
    static constexpr std::size_t most_logs = 8;

    std::optional<Period> retired_;
    std::vector<LogFile> done_;
    std::list<Wanted> wanted_;
    std::list<Loose> loose_;
    std::set<Path> seals_, records_,
        logs_;  // the names of the seals given, and those that go with them
};

}  // namespace

std::vector<LogFile> paired_by_content(std::vector<LogFile> files, std::optional<Period> retired) {
    return Pairing(retired).run(std::move(files));
}

}  // namespace fsig::detail
