#include "log/finder.hpp"

#include <limits>
#include <map>
#include <set>
#include <thread>

#include "log/pairing.hpp"
#include "log/rotation.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

/// How long a writer may take to finish a rotation, or to notice another program's.
constexpr std::chrono::milliseconds time_to_rotate{1500};

/// One name for each file, however its folder is spelled.
Path place_of(const Path& path) {
    std::error_code error;
    Path place = std::filesystem::weakly_canonical(folder_of(path), error) / path.filename();
    return error ? path : place;
}

bool has_changed_since(const struct stat& status, std::chrono::system_clock::time_point time) {
    return std::chrono::seconds(status.st_ctim.tv_sec) +
               std::chrono::nanoseconds(status.st_ctim.tv_nsec) >=
           time.time_since_epoch();
}

/// Opens a log's current files. Returns false if a writer may be in the middle of replacing them.
bool hold(LogFile& file, bool needs_records) {
    file.held_seals = held_open(file.seals);
    file.held_records = held_open(file.records);
    return file.held_seals && file.first_seal() && (file.held_records || !needs_records) &&
           file.held_seals->is_at(file.seals);
}

/// Whether logrotate is still writing this file, X.gz, from X.
bool is_being_compressed(const Path& name) {
    const Path plain = without_extension(".gz", name);
    const auto status = plain == name ? std::nullopt : status_of(name);
    return status && status_of(plain) && !LogFile::named(name).has_seals() &&
           has_changed_since(*status, std::chrono::system_clock::now() - time_to_rotate);
}

std::vector<LogFile> in_order(std::vector<LogFile> files) {
    std::multimap<std::uint64_t, LogFile> ordered;
    std::map<Digest, Path> by_first_seal;
    for (LogFile& file : files) {
        const std::optional<Seal> first = file.first_seal();
        if (first) {
            const auto [other, is_new] =
                by_first_seal.emplace(sha256({first->encode(first->raw).view()}), file.seals);
            if (!is_new)
                fail(Errc::invalid_argument,
                     "{} and {} start with the same seal, so one is a copy; leave it out",
                     other->second.string(), file.seals.string());
        }
        const Period last{std::numeric_limits<std::uint64_t>::max()};
        ordered.emplace((first ? first->period : file.closing().value_or(last)).value,
                        std::move(file));
    }
    files.clear();
    for (auto& [period, file] : ordered) files.push_back(std::move(file));
    return files;
}

}  // namespace

LogFinder::LogFinder(std::span<const Path> names, Needed needed, std::optional<Period> retired)
    : names_(names.begin(), names.end()), needed_(needed), retired_(retired) {
    if (names.empty()) fail(Errc::invalid_argument, "no log was given");
}

std::vector<LogFile> LogFinder::find() {
    for (;;) {
        try {
            return arrange();
        } catch (const Error&) {
            if (!has_moved_on()) throw;
        }
    }
}

std::vector<LogFile> LogFinder::arrange() {
    inodes_ = inodes();
    hold_live_files();
    std::vector<LogFile> files = files_named();
    if (needed_ != Needed::seals) files = paired_by_content(std::move(files), retired_);
    if (needed_ != Needed::records_and_seals && std::ranges::any_of(files, &LogFile::has_seals))
        std::erase_if(files, [](const LogFile& file) { return !file.has_seals(); });
    return in_order(std::move(files));
}

/// This comes before all else, since what a rotation has finished with stays as it is.
void LogFinder::hold_live_files() {
    constexpr std::size_t most_held = 8;
    std::set<Path> named;  // without the ending of seals
    std::set<Path> live;
    const auto status = status_of(names_[0]);
    for (const Path& name : names_) {
        const LogFile file =
            LogFile::from_its_seals(name.extension() == ".seals" ? name : seals_path(name));
        named.insert(file.own_name());
        if (file.closing() || name.extension() == ".seals" || file.has_seals())
            live.insert(file.live_name());
    }
    std::erase_if(live, [&](const Path& name) { return !named.contains(name); });
    // A log lacks seals in the middle of a rotation. Its name then leads to nothing or to an empty
    // file, or has come to do so while we looked for the seals.
    if (live.empty() && names_.size() == 1 &&
        (!status || status->st_size == 0 || inodes() != inodes_))
        live = named;
    live_.clear();
    if (live.size() > most_held) return;  // They are copies, under names of the user's own.
    const auto deadline = std::chrono::steady_clock::now() + time_to_rotate;
    for (const Path& name : live) {
        LogFile file = LogFile::named(name);
        if (file.closing() || file.seals != seals_path(name)) continue;
        const bool needs_records =
            needed_ == Needed::records_and_seals && !status_of(Path(name) += ".gz");
        while (!hold(file, needs_records) && std::chrono::steady_clock::now() < deadline)
            std::this_thread::sleep_for(std::chrono::milliseconds(15));
        if (file.held_seals)
            live_.push_back({file, file.held_records ? file.held_records->size() : 0});
    }
}

/// The files for the names, each once. The names of seals stand only for logs that are not named.
std::vector<LogFile> LogFinder::files_named() const {
    const auto live_with = [&](const Path& seals) {
        const auto live =
            std::ranges::find(live_, seals, [](const Live& each) { return each.file.seals; });
        return live == live_.end() ? nullptr : &live->file;
    };
    const auto beside = [&](const Path& seals) {
        LogFile file = LogFile::from_its_seals(seals);
        if (const LogFile* live = live_with(seals)) file.held_seals = live->held_seals;
        if (const LogFile* live = live_with(seals); live != nullptr && live->held_records)
            return *live;
        // The log may have appeared since the files were listed, in a rotation or a compression.
        for (const Path& log : {file.records, Path(file.records) += ".gz"}) {
            if (needed_ == Needed::records_and_seals && status_of(log)) return LogFile::named(log);
        }
        return file;
    };
    std::vector<LogFile> files;
    std::map<Path, Path> log_by_seals;
    std::set<Path> logs;
    for (const Path& given : names_) {
        if (names_seals(given)) continue;
        if (is_being_compressed(given)) continue;
        // gzip may have finished with it since the files were listed.
        const Path name =
            !status_of(given) && status_of(Path(given) += ".gz") ? Path(given) += ".gz" : given;
        if (needed_ == Needed::seals && is_compressed_by_name(name) && name.extension() != ".gz")
            continue;
        LogFile file = live_with(seals_path(name)) != nullptr ? beside(seals_path(name))
                                                              : LogFile::named(name);
        if (needed_ != Needed::records_and_seals && !file.has_seals() && holds_seals(name))
            file = LogFile::from_its_seals(name);
        // A mistyped name is no evidence of tampering.
        if (!file.has_seals()) static_cast<void>(file.open_records());
        file.lacks_records |= !file.held_records && !status_of(file.records);
        const Path seals =
            file.has_seals() ? file.seals : seals_path(without_extension(".gz", name));
        const auto [other, is_new] = log_by_seals.emplace(place_of(seals), name);
        if (is_new) {
            if (file.has_seals()) logs.insert(place_of(without_extension(".gz", name)));
            files.push_back(std::move(file));
        } else if (needed_ == Needed::records_and_seals &&
                   place_of(other->second) != place_of(name)) {
            fail(Errc::invalid_argument,
                 "{} and {} have the same seals; give only one of them, or wait until gzip has "
                 "finished",
                 other->second.string(), name.string());
        }
    }
    const bool has_a_log = !files.empty();
    for (const Path& name : names_) {
        if (!names_seals(name) || log_by_seals.contains(place_of(name))) continue;
        if (!logs.insert(place_of(LogFile::from_its_seals(name).records)).second) continue;
        if (needed_ == Needed::records_and_seals && !has_a_log)
            throw MendableError(
                Errc::invalid_argument, MendableError::Remedy::seals_only,
                quotable(name.native()) + ": give the log too, or verify its seals alone");
        files.push_back(beside(name));
        if (!files.back().has_seals()) static_cast<void>(ContentReader(name, Compression::none));
    }
    if (files.empty()) fail(Errc::invalid_argument, "no file of seals was given");
    return files;
}

std::vector<ino_t> LogFinder::inodes() const {
    std::vector<ino_t> all;
    all.reserve(names_.size());
    for (const Path& name : names_) {
        struct stat status {};
        all.push_back(lstat(name.c_str(), &status) == 0 ? status.st_ino : 0);
    }
    return all;
}

bool LogFinder::has_moved_on() {
    if (tries_left_-- <= 0) return false;
    const std::vector<ino_t> now = inodes();
    bool has_moved = now != inodes_;
    for (const auto& [file, size] : live_) {
        has_moved |= !file.held_seals->is_at(file.seals);
        if (!file.held_records) continue;
        const struct stat status = file.held_records->status();
        has_moved |= std::cmp_less(status.st_size, size);
        // logrotate may just have left an empty file, which the writer has yet to notice.
        if (!has_moved && needed_ == Needed::records_and_seals && status.st_size == 0 &&
            has_changed_since(status, std::chrono::system_clock::now() - time_to_rotate)) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            has_moved = true;
        }
    }

    // The caller could not name a file that a rotation has made since it listed them.
    std::vector<Path> names;
    std::set<Path> known;
    std::set<Path> folders;
    for (std::size_t i = 0; i < names_.size(); ++i) {
        const bool is_live = std::ranges::any_of(live_, [&](const Live& live) {
            return names_[i] == live.file.records || names_[i] == live.file.seals;
        });
        if (now[i] != 0 || inodes_[i] == 0 || is_live) names.push_back(names_[i]);
        known.insert(names_[i]);
        folders.insert(names_[i].parent_path());
    }
    for (const Live& live : live_) {
        for (const Path& folder : folders) {
            for (const Path& name : rotations_in(folder, live.file.records)) {
                const auto status = status_of(name);
                if (name == live.file.records || name == live.file.seals || !status ||
                    !has_changed_since(*status, began_) || !known.insert(name).second)
                    continue;
                names.push_back(name);
                has_moved = true;
            }
        }
    }
    if (names.empty()) return false;
    names_ = std::move(names);
    return has_moved;
}

}  // namespace fsig::detail
