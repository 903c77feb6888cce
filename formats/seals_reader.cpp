#include "formats/seals_reader.hpp"

#include <algorithm>
#include <utility>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

SealsReader::SealsReader(ContentReader content) : content_(std::move(content)) {
    if (const auto header = read_line())
        key_ = with_context(file().path().native(), [&] { return key_in_header(header->text); });
    if (key_) ahead_ = read_line();
}

std::size_t SealsReader::read(std::span<std::uint8_t> out) {
    if (!content_.is_compressed())
        out = out.first(std::min<std::uint64_t>(out.size(), size_ - offset_));
    const std::size_t count = content_.read_at(offset_, out);
    offset_ += count;
    return count;
}

std::optional<SealsReader::Line> SealsReader::read_line() {
    for (std::size_t searched = 0, blank = 0; !ended_;) {
        const std::string_view rest = std::string_view(text_).substr(used_);
        const auto length = static_cast<std::size_t>(
            std::ranges::find_if(rest.substr(searched),
                                 [](char c) { return c == '\n' || c == '\r'; }) -
            rest.begin());
        if (blank + length > Seal::max_line_bytes) {
            ended_ = true;
            return Line{"?"};
        }
        if (length == rest.size()) {
            text_.erase(0, std::exchange(used_, 0));
            searched = length;
            // Many callers want only the first lines.
            text_ += stream_.next(offset_ < 8192 ? 2000 : 65536);
            if (text_.size() > length) continue;
            ended_ = true;
        }
        const std::string_view line = trimmed(std::string_view(text_).substr(used_, length));
        used_ += length + 1;
        searched = 0;
        if (!line.empty())
            return Line{std::string(line), ended_ || line.find('\0') != std::string::npos,
                        blank + length};
        blank += length + 1;
    }
    return std::nullopt;
}

std::vector<std::optional<Seal>> SealsReader::next(std::size_t most) {
    constexpr std::size_t batch_bytes = 4 * Seal::max_line_bytes;
    std::vector<Line> lines;
    for (std::size_t bytes = 0; ahead_ && lines.size() < most && bytes < batch_bytes;) {
        bytes += lines.emplace_back(std::move(*ahead_)).bytes_read;
        ahead_ = read_line();
    }
    std::vector<std::optional<Seal>> seals(lines.size());
    parallel_if_many(lines.size(),
                     [&](std::size_t i) { seals[i] = Seal::from_line(lines[i].text); });
    if (!ahead_ && !seals.empty() && !seals.back() && lines.back().may_be_torn) seals.pop_back();
    return seals;
}

bool holds_seals(const Path& path) {
    SecretBuffer start = start_of_file(path);
    try {
        if (!start.view().empty() && compression_by_name(path) == Compression::gzip) {
            start = SecretBuffer(256);
            start.resize(ContentReader(path, Compression::gzip).read_at(0, start.span()));
        }
        return trimmed(text_of(decode_text(std::move(start)).view())).starts_with(seals_mark);
    } catch (const Error&) {
        return false;  // It is not text.
    }
}

}  // namespace fsig::detail
