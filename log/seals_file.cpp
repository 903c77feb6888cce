#include "log/seals_file.hpp"

#include <fcntl.h>

#include "formats/seals_reader.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/staged_file.hpp"

namespace fsig::detail {
namespace {

std::size_t header_bytes() {
    return seals_header({}).size();
}

/// Errors: `malformed` if seals can't be added to the file.
bool has_header_of(const Digest& key, const Path& path) {
    const SealsReader reader({path, Compression::none});
    if (reader.key() == key && reader.is_utf_16())
        fail(Errc::malformed,
             "{}: has been saved as UTF-16, so no seal can be added to it; save it as UTF-8",
             path.string());
    return reader.key() == key;
}

/// The end of a file of seals, which has room for the last two lines and some white space.
struct SealsTail {
    std::uint64_t offset;
    std::string text;

    explicit SealsTail(const File& file)
        : offset(file.size() - std::min<std::uint64_t>(file.size(), 2 * Seal::max_line_bytes + 1)),
          text(file.size() - offset, '\0') {
        text.resize(
            file.read_at(offset, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
    }

    /// What follows the line that `last` comes after: the previous seal, or else the header.
    [[nodiscard]] std::optional<std::string_view> from_place_of(const Seal& last,
                                                                const Digest& key) const {
        const auto comes_before = [&](std::string_view line) {
            if (last.opens) return offset == 0 && key_in_header(line) == key;
            const auto seal = Seal::from_line(line);
            return seal && seal->hash(key) == last.previous;
        };
        const std::string_view all = text;
        for (std::size_t end = all.find_last_of("\r\n"); end != std::string::npos && end > 0;) {
            const std::size_t before = all.find_last_of("\r\n", end - 1);
            if (comes_before(all.substr(before + 1, end - before - 1)))
                return all.substr(end + (all.substr(end).starts_with("\r\n") ? 2 : 1));
            end = before;
        }
        return std::nullopt;
    }
};

/// Whether `rest` is `line`, or what a crash may leave of writing it.
bool is_written_or_torn(std::string_view rest, std::string_view line) {
    return line.starts_with(rest) ||
           (rest.size() <= line.size() && !Seal::from_line(rest.substr(0, rest.find('\n'))) &&
            !Seal::from_line(rest));
}

/// The start of a file of seals from its header's digit of version on, and where that digit is.
std::pair<std::string, std::size_t> from_version_on(const File& file) {
    Bytes start(4096);
    start.resize(file.read_at(0, start));
    const std::size_t mark = text_of(start).find(seals_mark);
    if (mark == std::string::npos) return {};
    const std::size_t at = mark + seals_mark.size();
    return {std::string(text_of(start).substr(at)), at};
}

/// Gives the header the version of `seal`, so that an older fsig asks for a newer one, and does not
/// take the seal for a damaged one. The version is on disk before the seal is written.
void label_for(File& file, const Seal& seal) {
    const std::string digit = std::to_string(seal.version());
    const auto [header, at] = from_version_on(file);
    if (!header.empty() && !header.starts_with(digit)) file.write_at(at, bytes_of(digit));
    file.sync();
}

/// Whether a crash may have garbled the version while it was being changed for `last`.
bool is_half_labelled(const File& file, const Digest& key, const Seal& last) {
    const std::string header = from_version_on(file).first;
    return last.version() > 1 && header.find(" " + to_hex(key), 1) == 1 &&
           (header[0] < '1' || header[0] > '9' ||
            SealsTail(file).text.find(trimmed(last.line())) == std::string::npos);
}

}  // namespace

bool SealsFile::is_begun(const Path& path) {
    const auto status = status_of(path);
    return status && static_cast<std::size_t>(status->st_size) > header_bytes();
}

SealsFile SealsFile::start(const Path& path, const Digest& key) {
    if (!status_of(path)) StagedFile::open_to_all(path, bytes_of(seals_header(key))).commit(false);
    File file(path, O_RDWR | O_NOFOLLOW);
    if (is_begun(path) || !has_header_of(key, path))
        fail(Errc::rolled_back, "{}: has other seals already, and the key is about to start a log",
             path.string());
    sync_folder_of(path);
    return {std::move(file), header_bytes()};
}

SealsFile SealsFile::resume(const Path& path, const Digest& key, const Seal& last) {
    if (!status_of(path)) {
        fail(Errc::rolled_back,
             "{}: is missing, but the key has made seal {}; a key serves one log, and can continue "
             "only that log, so check the log's name",
             path.string(), last.period.value);
    }
    File file(path, O_RDWR | O_NOFOLLOW);
    if (is_half_labelled(file, key, last)) label_for(file, last);
    if (!has_header_of(key, path))
        fail(Errc::rolled_back, "{}: these are not this key's seals", path.string());
    const SealsTail tail(file);
    const std::uint64_t size = tail.offset + tail.text.size();
    const std::string line = last.line();
    auto rest = tail.from_place_of(last, key);
    // Blank lines stay where they are.
    if (rest)
        rest->remove_prefix(
            rest->substr(0, rest->find_first_not_of(" \t\r\n")).find_last_of("\r\n") + 1);
    if (rest && !line.starts_with(*rest) && trimmed(*rest) == trimmed(line)) {
        // An editor has saved the file, with other white space than ours. Go on at its end.
        SealsFile seals(std::move(file), size);
        if (!rest->ends_with('\n')) seals.append_text("\n");
        return seals;
    }
    if (!rest || !is_written_or_torn(*rest, line)) {
        fail(Errc::rolled_back,
             "{}: does not end with the key's last seal, that of period {}: the seals have been "
             "cut or changed, or the key is an old copy",
             path.string(), last.period.value);
    }
    // Write the seal again even if it reads back correctly: after a failed sync, it may exist only
    // in the page cache.
    SealsFile seals(std::move(file), size - rest->size());
    seals.append(last);
    return seals;
}

void SealsFile::append(const Seal& seal) {
    if (seal.version() > 1) label_for(file_, seal);
    append_text(seal.line());
}

void SealsFile::append_text(std::string_view text) {
    file_.write_at(size_, bytes_of(text));
    file_.sync();
    size_ += text.size();
}

}  // namespace fsig::detail
