#include "log/log_files.hpp"

#include <fcntl.h>

#include "log/rotation.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

std::optional<Path> seals_beside(const Path& log) {
    for (const Path& seals : {seals_path(log), seals_path(log) += ".gz"}) {
        if (status_of(seals)) return seals;
    }
    return std::nullopt;
}

ContentReader reader_of(const Path& path, const std::shared_ptr<const File>& held,
                        Compression compression, ContentReader::Listener listener) {
    if (held) return {File::duplicate(held->descriptor(), path), compression, std::move(listener)};
    return {path, compression, std::move(listener)};
}

}  // namespace

std::shared_ptr<const File> held_open(const Path& path) try {
    return std::make_shared<const File>(path, O_RDONLY | O_NONBLOCK);
} catch (const Error&) {
    return nullptr;
}

Path without_extension(std::string_view extension, Path path) {
    return path.extension() == extension ? path.replace_extension() : path;
}

bool names_seals(const Path& name) {
    return without_extension(".gz", name).extension() == ".seals" && !seals_beside(name);
}

std::vector<Path> files_in(const Path& folder, std::string_view start) {
    std::vector<Path> found;
    std::error_code error;
    for (std::filesystem::directory_iterator each(folder.empty() ? "." : folder, error), end;
         !error && each != end; each.increment(error)) {
        const Path name = each->path().filename();
        if (std::error_code ignored;
            name.native().starts_with(start) && each->is_regular_file(ignored))
            found.push_back(folder / name);
    }
    return found;
}

std::vector<Path> rotations_in(const Path& folder, const Path& log) {
    const std::string stem = log.stem();
    std::vector<Path> found = files_in(folder, stem);
    std::erase_if(found, [&](const Path& path) {
        const std::string name = path.filename();
        return !name.starts_with(log.filename().native()) &&
               name.find_first_of("0123456789", stem.size()) != stem.size() + 1;
    });
    return found;
}

LogFile LogFile::named(const Path& records) {
    LogFile file{.records = records, .seals = seals_path(records)};
    auto seals = seals_beside(records);
    if (!seals && is_compressed_by_name(records)) {
        if (records.extension() != ".gz")
            fail(Errc::unsupported,
                 "{}: fsig reads only gzip's compression; uncompress this file first",
                 records.string());
        seals = seals_beside(Path(records).replace_extension());
        file.records_compression = Compression::gzip;
    }
    if (seals) file.seals = *seals;
    return file;
}

LogFile LogFile::from_its_seals(const Path& seals) {
    LogFile file{.records = {}, .seals = seals, .lacks_records = true};
    file.records = file.own_name();
    return file;
}

Path LogFile::own_name() const {
    return without_extension(".seals", without_extension(".gz", seals));
}

std::optional<Period> LogFile::closing() const {
    const auto rotation = Rotation::that_makes(without_extension(".gz", own_name()));
    return rotation ? std::optional(rotation->closing()) : std::nullopt;
}

Path LogFile::live_name() const {
    const auto rotation = Rotation::that_makes(without_extension(".gz", own_name()));
    return rotation ? rotation->log() : own_name();
}

LogFile LogFile::before(const Seal& opening) const {
    return named(Rotation(live_name(), Period{opening.period.value - 1}).archive());
}

std::unique_ptr<SealsReader> LogFile::open_seals(ContentReader::Listener listener) const {
    if (!has_seals()) return nullptr;
    return std::make_unique<SealsReader>(
        reader_of(seals, held_seals, compression_by_name(seals), std::move(listener)));
}

ContentReader LogFile::open_records(ContentReader::Listener listener) const {
    return reader_of(records, held_records, records_compression, std::move(listener));
}

std::optional<Seal> LogFile::first_seal() const try {
    const auto reader = open_seals();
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
