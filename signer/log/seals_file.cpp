#include "signer/log/seals_file.hpp"

#include <fcntl.h>

#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "src/os/staged_file.hpp"

namespace fsig::detail {
namespace {

std::size_t header_bytes() {
    return seals_header({}).size();
}

std::string read_between(const File& file, std::uint64_t start, std::uint64_t end) {
    std::string text(end - start, '\0');
    text.resize(file.read_at(start, {reinterpret_cast<std::uint8_t*>(text.data()), text.size()}));
    return text;
}

/// The offset at which `last` belongs: just after the previous seal. Returns nothing unless what
/// follows that offset is `last` itself or at most one torn write.
std::optional<std::uint64_t> place_of(const Seal& last, const File& file, const Digest& key) {
    const std::string line = last.line();
    const std::uint64_t size = file.size();
    const std::uint64_t start = std::max<std::uint64_t>(
        header_bytes(), size - std::min<std::uint64_t>(size, 2 * Seal::max_line_bytes + 1));
    const std::string tail = read_between(file, start, size);
    const auto fits = [&](std::uint64_t place) {
        const std::string_view rest = std::string_view(tail).substr(place - start);
        return rest == line ||
               (rest.size() <= line.size() && !Seal::from_line(rest.substr(0, rest.find('\n')))) ||
               line.starts_with(rest);
    };
    if (last.opens)
        return start == header_bytes() && fits(start) ? std::optional(start) : std::nullopt;
    for (std::size_t end = tail.rfind('\n'); end != std::string::npos && end > 0;) {
        const std::size_t before = tail.rfind('\n', end - 1);
        const auto seal =
            Seal::from_line(std::string_view(tail).substr(before + 1, end - before - 1));
        if (seal && seal->hash(key) == last.previous)
            return fits(start + end + 1) ? std::optional(start + end + 1) : std::nullopt;
        end = before;
    }
    return std::nullopt;
}

}  // namespace

bool SealsFile::is_begun(const Path& path) {
    const auto status = status_of(path);
    return status && static_cast<std::size_t>(status->st_size) > header_bytes();
}

SealsFile SealsFile::start(const Path& path, const Digest& key) {
    if (!status_of(path)) StagedFile::open_to_all(path, bytes_of(seals_header(key))).commit(false);
    File file(path, O_RDWR | O_NOFOLLOW);
    if (is_begun(path) || key_of_seals(file) != key)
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
    if (key_of_seals(file) != key)
        fail(Errc::rolled_back, "{}: these are not this key's seals", path.string());
    const auto place = place_of(last, file, key);
    if (!place) {
        fail(Errc::rolled_back,
             "{}: does not end with the key's last seal, that of period {}: the seals have been "
             "cut or changed, or the key is an old copy",
             path.string(), last.period.value);
    }
    // Write the seal again even if it reads back correctly: after a failed sync, it may exist only
    // in the page cache.
    SealsFile seals(std::move(file), *place);
    seals.append(last);
    return seals;
}

void SealsFile::append(const Seal& seal) {
    const std::string line = seal.line();
    file_.write_at(size_, bytes_of(line));
    file_.sync();
    size_ += line.size();
}

SealsReader::SealsReader(const File& file) : file_(file), at_(header_bytes()), size_(file.size()) {}

std::vector<std::optional<Seal>> SealsReader::next() {
    constexpr std::size_t batch_bytes = 4 * Seal::max_line_bytes;
    constexpr std::size_t batch_seals = 4096;
    if (at_ >= size_) return {};
    const std::string text = read_between(file_, at_, std::min(size_, at_ + batch_bytes));
    std::vector<std::string_view> lines;
    for (std::string_view rest = text; lines.size() < batch_seals;) {
        const std::size_t end = rest.find('\n');
        if (end == std::string_view::npos) break;
        at_ += end + 1;
        if (at_ < size_ || rest.find('\0') == std::string_view::npos)
            lines.push_back(rest.substr(0, end));
        rest.remove_prefix(end + 1);
    }
    if (lines.empty() && text.size() > Seal::max_line_bytes) return {std::nullopt};
    std::vector<std::optional<Seal>> seals(lines.size());
    parallel_if_many(lines.size(), [&](std::size_t i) { seals[i] = Seal::from_line(lines[i]); });
    return seals;
}

}  // namespace fsig::detail
