#include "log/log_files.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <thread>

#include "log/rotation.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

bool is_there(const Path& path) {
    return status_of(path).has_value();
}

Path with_gz(Path path) {
    return path += ".gz";
}

Path without(std::string_view extension, Path path) {
    return path.extension() == extension ? path.replace_extension() : path;
}

/// One name for each file, however its folder is spelled.
Path place_of(const Path& path) {
    std::error_code error;
    Path place = std::filesystem::weakly_canonical(folder_of(path), error) / path.filename();
    return error ? path : place;
}

std::optional<Path> seals_beside(const Path& log) {
    for (const Path& seals : {seals_path(log), with_gz(seals_path(log))}) {
        if (is_there(seals)) return seals;
    }
    return std::nullopt;
}

LogFile from_its_seals(const Path& seals) {
    return {.records = without(".seals", without(".gz", seals)),
            .seals = seals,
            .seals_compression = compression_by_name(seals),
            .lacks_records = true};
}

/// A log may have any name, so a file that has seals of its own is a log.
bool names_seals(const Path& name) {
    return without(".gz", name).extension() == ".seals" && !seals_beside(name);
}

/// The files for the names, each once. The names of seals stand only for logs that are not named.
std::vector<LogFile> files_named(std::span<const Path> names, Needed needed) {
    std::vector<LogFile> files;
    std::map<Path, Path> log_by_seals;
    std::set<Path> logs;
    for (const Path& name : names) {
        if (names_seals(name)) continue;
        LogFile file = LogFile::named(name);
        if (needed == Needed::seals && holds_seals(name) && !is_there(file.seals))
            file = from_its_seals(name);
        const auto [other, is_new] = log_by_seals.emplace(place_of(file.seals), name);
        if (is_new) {
            logs.insert(place_of(without(".gz", name)));
            files.push_back(std::move(file));
        } else if (needed != Needed::seals && place_of(other->second) != place_of(name)) {
            fail(Errc::invalid_argument,
                 "{} and {} have the same seals; give only one of them, or wait until gzip has "
                 "finished",
                 other->second.string(), name.string());
        }
    }
    const bool has_a_log = !files.empty();
    for (const Path& name : names) {
        if (!names_seals(name) || log_by_seals.contains(place_of(name))) continue;
        LogFile file = from_its_seals(name);
        if (!logs.insert(place_of(file.records)).second) continue;
        if (needed != Needed::seals && !has_a_log)
            throw MendableError(
                Errc::invalid_argument, MendableError::Remedy::seals_only,
                quotable(name.native()) + ": give the log too, or verify its seals alone");
        // The log may have appeared since the files were listed, in a rotation or a compression.
        for (const Path& log : {with_gz(file.records), Path(file.records)}) {
            if (needed != Needed::seals && is_there(log)) file = LogFile::named(log);
        }
        files.push_back(std::move(file));
    }
    return files;
}

/// Reads the first seal that is not damaged, if it is near the start.
std::optional<Seal> first_seal_of(const LogFile& file) try {
    const auto reader = file.open_seals();
    for (int tries = 0; reader && tries < 8; ++tries) {
        for (auto& seal : reader->next(1)) {
            if (seal) return seal;
        }
    }
    return std::nullopt;
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
    return std::nullopt;  // Whoever reads the file in its turn reports this.
}

/// A crash between a rotation's two renames leaves LOG.N and LOG.seals, which belong together.
void pair_half_rotated(std::vector<LogFile>& files) {
    for (LogFile& file : files) {
        const auto rotation = Rotation::that_makes(file.records);
        if (!rotation || is_there(file.seals)) continue;
        const auto orphan = std::ranges::find_if(files, [&](const LogFile& each) {
            return each.lacks_records && each.records == rotation->log();
        });
        if (orphan == files.end() || is_there(orphan->records)) continue;
        file.seals = orphan->seals;
        file.seals_compression = orphan->seals_compression;
        files.erase(orphan);
        return;
    }
}

}  // namespace

void Patience::until(const std::function<bool()>& attempt) {
    for (;;) {
        const auto began = std::chrono::steady_clock::now();
        const bool is_last = left_.count() <= 0;
        try {
            if (attempt() || is_last) return;
        } catch (const Error& error) {
            if (error.code() != Errc::storage || is_last) throw;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(15));
        left_ -= std::chrono::steady_clock::now() - began;
    }
}

LogFile LogFile::named(const Path& records) {
    LogFile file{.records = records, .seals = seals_path(records)};
    auto seals = seals_beside(records);
    const Path extension = records.extension();
    for (const char* compressor : compressors_endings) {
        if (seals || extension != compressor) continue;
        seals = seals_beside(without(compressor, records));
        if (seals && extension != ".gz")
            fail(Errc::unsupported,
                 "{}: fsig reads only gzip's compression; uncompress this file first",
                 records.string());
        if (seals) file.records_compression = Compression::gzip;
    }
    if (seals) file.seals = *seals;
    file.seals_compression = compression_by_name(file.seals);
    return file;
}

std::unique_ptr<SealsReader> LogFile::open_seals(ContentReader::Listener listener) const {
    if (!is_there(seals)) return nullptr;
    return std::make_unique<SealsReader>(
        ContentReader(seals, seals_compression, std::move(listener)));
}

Path name_before(const Path& records, const Seal& opening) {
    const Path name = without(".gz", records);
    const auto rotation = Rotation::that_makes(name);
    return Rotation(rotation ? rotation->log() : name, Period{opening.period.value - 1}).archive();
}

std::vector<LogFile> find_log_files(std::span<const Path> names, Needed needed,
                                    Patience& patience) {
    if (names.empty()) fail(Errc::invalid_argument, "no log was given");
    std::vector<LogFile> files = files_named(names, needed);
    const auto is_settled = [&](const LogFile& file) {
        // Only the live file can be about to appear.
        if (file.lacks_records && Rotation::that_makes(file.records)) return true;
        return first_seal_of(file) && (needed == Needed::seals || is_there(file.records));
    };
    for (LogFile& file : files) {
        patience.until([&] { return is_settled(file); });
        file.lacks_records = file.lacks_records && !is_there(file.records);
        // A mistyped name is no evidence of tampering.
        const Path& named = file.lacks_records ? file.seals : file.records;
        if (!is_there(file.seals)) static_cast<void>(ContentReader(named, Compression::none));
    }
    pair_half_rotated(files);

    std::multimap<std::uint64_t, LogFile> ordered;
    std::map<Digest, Path> by_first_seal;
    for (LogFile& file : files) {
        std::optional<Seal> first;
        patience.until([&] { return (first = first_seal_of(file)).has_value(); });
        const auto rotation = Rotation::that_makes(without(".gz", file.records));
        if (first) {
            const auto [other, is_new] =
                by_first_seal.emplace(sha256({first->encode(first->raw).view()}), file.seals);
            if (!is_new)
                fail(Errc::invalid_argument,
                     "{} and {} start with the same seal, so one is a copy; leave it out",
                     other->second.string(), file.seals.string());
        }
        ordered.emplace(first      ? first->period.value
                        : rotation ? rotation->closing().value
                                   : std::numeric_limits<std::uint64_t>::max(),
                        std::move(file));
    }
    files.clear();
    for (auto& [period, file] : ordered) files.push_back(std::move(file));
    return files;
}

void for_each_seal(const LogFile& file,
                   const std::function<bool(const Digest& key, const Seal&)>& use,
                   AtDamage at_damage) {
    // The reader's `malformed` errors lack the file's name.
    const auto naming = [&](auto action) {
        try {
            return action();
        } catch (const Error& error) {
            if (error.code() != Errc::malformed) throw;
            rethrow_with_context(file.seals.native(), error);
        }
    };
    const auto reader = naming([&] { return file.open_seals(); });
    if (!reader)
        fail(Errc::storage, "{}: has no seals: {} is missing", file.records.string(),
             file.seals.string());
    if (!reader->key())
        fail(Errc::malformed, "{}: does not start with the header of a file of seals",
             file.seals.string());
    std::uint64_t count = 0;
    std::uint64_t first_damaged = 0;
    const auto check_damage = [&] {
        if (first_damaged != 0)
            fail(Errc::malformed, "{}: seal number {} in this file is damaged", file.seals.string(),
                 first_damaged);
    };
    while (reader->has_more()) {
        for (const auto& seal : naming([&] { return reader->next(); })) {
            ++count;
            if (!seal && first_damaged == 0) first_damaged = count;
            if (at_damage == AtDamage::fail_at_once) check_damage();
            if (seal && !use(*reader->key(), *seal)) return;
        }
    }
    check_damage();
}

}  // namespace fsig::detail
