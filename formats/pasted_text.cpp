#include "formats/pasted_text.hpp"

#include <algorithm>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

void drop_filler(std::string_view& text) {
    while (const std::size_t size = filler_at(text)) text.remove_prefix(size);
}

struct Found {
    std::size_t start;
    std::size_t end;
};

/// Finds the first `mark` at or after `from`, skipping whatever `drop_filler` drops inside it.
/// `mark` starts with a dash. If there is none, `start` and `end` are both the end of the text.
Found find_mark(std::string_view text, std::string_view mark, std::size_t from) {
    for (auto at = text.find('-', from); at != std::string::npos; at = text.find('-', at + 1)) {
        std::string_view rest = text.substr(at);
        const auto take = [&](char wanted) {
            drop_filler(rest);
            if (!rest.starts_with(wanted)) return false;
            rest.remove_prefix(1);
            return true;
        };
        if (std::ranges::all_of(mark, take)) return {at, text.size() - rest.size()};
    }
    return {text.size(), text.size()};
}

/// Whether a line, without its spaces, is a BEGIN or END line, even a damaged one. Each test looks
/// for a different part, so the line is found even if its words, its dashes, its start or its end
/// are damaged.
bool is_boundary(std::string_view line) {
    const auto has = [&](std::string_view part) { return line.find(part) != std::string::npos; };
    const auto has_word = [&](std::string_view word) {
        const std::size_t at = line.find(word);
        return at != std::string::npos && (at == 0 || line[at - 1] < 'A' || line[at - 1] > 'Z');
    };
    return has("--BEGIN") || has("--END") || has("-beginfsig") || has("-endfsig") ||
           has_word("BEGINFSIG") || has_word("ENDFSIG") || (has("FSIG") && has("V1--")) ||
           line.ends_with("V1-----") ||
           (line.starts_with("-----B") && begin_mark.starts_with(line));
}

/// Whether a line was saved in another encoding than the start of its file, which would hide a
/// block. UTF-16 that is read as UTF-8 has zero bytes. Where the file is read as UTF-16, two dashes
/// of UTF-8 become U+2D2D, and a dash in the other byte order becomes U+2D00.
bool is_in_another_encoding(std::string_view line) {
    return line.find('\0') != std::string::npos || line.find("\u2d2d\u2d2d") != std::string::npos ||
           line.find("\u2d00\u2d00") != std::string::npos;
}

}  // namespace

std::size_t filler_at(std::string_view text) {
    if (text.empty()) return 0;
    if (text[0] == '\\' && (text.starts_with("\\n") || text.starts_with("\\r"))) return 2;
    return text[0] == '\n' || text[0] == '>' ? 1 : 0;
}

PastedText::PastedText(SecretBuffer saved)
    : text_(without_white_space(decode_text(std::move(saved)), Keep::line_ends)) {
    const std::string_view all = text_of(text_.view());
    for (Found begin = find_mark(all, begin_mark, 0); begin.start < all.size();) {
        const Found next = find_mark(all, begin_mark, begin.end);
        const std::string_view before_next = all.substr(0, next.start);
        const Found end = find_mark(before_next, "-----END", begin.end);
        blocks_.push_back(
            all.substr(0, find_mark(before_next, "-----", end.end).end).substr(begin.start));
        begin = next;
    }
}

bool PastedText::is_blank() const {
    return text_of(text_.view()).find_first_not_of('\n') == std::string::npos;
}

SecretBuffer PastedText::block(std::size_t number) const {
    std::string_view rest = blocks_[number];
    SecretBuffer bare(rest.size());
    std::size_t size = 0;
    for (; !rest.empty(); drop_filler(rest)) {
        bare.data()[size++] = static_cast<std::uint8_t>(rest[0]);
        rest.remove_prefix(1);
    }
    bare.resize(size);
    return bare;
}

std::size_t PastedText::line_of(std::string_view part) const {
    return 1 + static_cast<std::size_t>(std::count(text_.data(), bytes_of(part).data(), '\n'));
}

template <class Use>
void PastedText::for_each_outer_line(Use use) const {
    const std::string_view all = text_of(text_.view());
    const char* from = all.data();
    for (std::size_t i = 0; i <= count(); ++i) {
        std::string_view gap(from, i < count() ? blocks_[i].data() : all.data() + all.size());
        for (auto end = gap.find('\n'); end != std::string::npos; end = gap.find('\n')) {
            use(gap.substr(0, end), false);
            gap.remove_prefix(end + 1);
        }
        use(gap, /*block_follows=*/i < count());
        if (i < count()) from = blocks_[i].data() + blocks_[i].size();
    }
}

void PastedText::check_nothing_is_skipped() const {
    for_each_outer_line([&](std::string_view line, bool block_follows) {
        drop_filler(line);
        if (is_in_another_encoding(line)) {
            fail(Errc::malformed,
                 "line {} is not text in the same encoding as the rest; the file is damaged, or "
                 "mixes UTF-8 and UTF-16, as PowerShell's >> can",
                 line_of(line));
        }
        if (is_boundary(line))
            fail(Errc::malformed, "line {} is a stray or damaged BEGIN or END line", line_of(line));
        if (block_follows && line.starts_with('#')) {
            fail(Errc::malformed,
                 "line {} is a BEGIN line in a # comment; remove the # or the whole block",
                 line_of(line));
        }
    });
}

std::optional<std::size_t> PastedText::line_of_other_text() const {
    std::optional<std::size_t> found;
    for_each_outer_line([&](std::string_view line, bool /*block_follows*/) {
        while (line.starts_with("\\n") || line.starts_with("\\r")) line.remove_prefix(2);
        if (!found && !line.empty() && !line.starts_with('#')) found = line_of(line);
    });
    for (const std::string_view block : blocks_) {
        if (const auto at = block.find('>'); !found && at != std::string::npos)
            found = line_of(block.substr(at));
    }
    return found;
}

bool PastedText::is_bare() const {
    const auto line_ends = static_cast<std::size_t>(std::ranges::count(text_.view(), '\n'));
    return block(0).size() + line_ends == text_.size();
}

}  // namespace fsig::detail
