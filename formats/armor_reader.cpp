#include "formats/armor_reader.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {

namespace {

/// How a BEGIN line starts, once its white space is gone.
constexpr std::string_view begin_mark = "-----BEGINFSIG";

/// How many bytes of *filler* `text` starts with: white space, the mark of mail quoting, or a line
/// end that is written with a backslash. All base64 digits take the same branches.
std::size_t filler_at(std::string_view text) {
    if (text.empty()) return 0;
    if (text[0] == '\\') return text.starts_with("\\n") || text.starts_with("\\r") ? 2 : 0;
    return text[0] == '>' ? 1 : white_space_at(text);
}

/// Returns where the first BEGIN line starts, or the size of the text if there is none.
std::size_t find_begin_mark(std::string_view text) {
    for (auto at = text.find('-'); at != std::string::npos; at = text.find('-', at + 1)) {
        std::string_view rest = text.substr(at);
        const auto take = [&](char wanted) {
            while (const std::size_t size = filler_at(rest)) rest.remove_prefix(size);
            if (!rest.starts_with(wanted)) return false;
            rest.remove_prefix(1);
            return true;
        };
        if (std::ranges::all_of(begin_mark, take)) return at;
    }
    return text.size();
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

/// Refuses a line outside the blocks that may be, or may hide, a part of one.
void check_outer_line(std::string_view line, std::size_t number, bool block_follows) {
    while (const std::size_t size = filler_at(line)) line.remove_prefix(size);
    // UTF-16 that is read as UTF-8 has zero bytes. Where the file is read as UTF-16, two dashes of
    // UTF-8 become U+2D2D, and a dash in the other byte order becomes U+2D00.
    if (line.find('\0') != std::string::npos || line.find("\u2d2d\u2d2d") != std::string::npos ||
        line.find("\u2d00\u2d00") != std::string::npos) {
        fail(Errc::malformed,
             "line {} is not text in the same encoding as the rest; the file is damaged, or mixes "
             "UTF-8 and UTF-16, as PowerShell's >> can",
             number);
    }
    if (is_boundary(line))
        fail(Errc::malformed, "line {} is a stray or damaged BEGIN or END line", number);
    if (block_follows && line.starts_with('#'))
        fail(Errc::malformed,
             "line {} is a BEGIN line in a # comment; remove the # or the whole block", number);
}

std::string bare_boundary(std::string_view word, Label label) {
    std::string line = formatted("-----{}{}-----", word, label.text());
    std::erase(line, ' ');
    return line;
}

/// Removes all that comes before the version from a BEGIN line, if the line has a known kind.
std::optional<Kind> take_kind(std::string_view& line) {
    for (int number = 0; number <= static_cast<int>(Kind::keyring); ++number) {
        const std::string first = bare_boundary("BEGIN", {static_cast<Kind>(number), 1});
        const std::string_view start = std::string_view(first).substr(0, first.find('1'));
        if (!line.starts_with(start)) continue;
        line.remove_prefix(start.size());
        return static_cast<Kind>(number);
    }
    return std::nullopt;
}

Label label_in(std::string_view line, std::optional<Kind> expected) {
    if (!line.ends_with("-----")) fail(Errc::malformed, "the first line is cut short or damaged");
    const auto kind = take_kind(line);
    if (!kind) fail(Errc::unsupported, "an unknown kind of file; a newer fsig may read it");
    if (expected && kind != expected)
        fail(Errc::malformed, "this is {}, not {}", described(*kind), described(*expected));
    line.remove_suffix(5);
    if (line.empty() || line.size() > 9 || line[0] == '0' ||
        line.find_first_not_of("0123456789") != std::string::npos)
        fail(Errc::malformed, "the first line is damaged");
    const Label label(*kind, static_cast<unsigned>(std::stoul(std::string(line))));
    if (const unsigned newest = Label(*kind).version; label.version > newest)
        fail(Errc::unsupported,
             "format version {} needs a newer fsig; this one reads versions up to {}", line,
             newest);
    return label;
}

constexpr std::size_t digits_in_a_line = 64;

bool is_no_digit(std::uint8_t c) {
    return c <= ' ' || c > '~' || c == '-' || c == '>' || c == '\\';
}

/// Copies the digits of the lines that `text` starts with, for as long as they are as we write them
/// and fit. Returns how many lines that was.
std::size_t copy_whole_lines(ByteView text, std::span<std::uint8_t> out) {
    using Chunk = std::int8_t __attribute__((vector_size(16)));
    const std::size_t most =
        std::min(text.size() / (digits_in_a_line + 1), out.size() / digits_in_a_line);
    for (std::size_t line = 0; line < most; ++line) {
        const std::uint8_t* const start = &text[line * (digits_in_a_line + 1)];
        if (start[digits_in_a_line] != '\n') return line;
        Chunk others{};
        for (std::size_t at = 0; at < digits_in_a_line; at += sizeof(Chunk)) {
            Chunk c;
            std::memcpy(&c, start + at, sizeof c);
            others |= (c <= ' ') | (c > '~') | (c == '-') | (c == '>') | (c == '\\');
        }
        const auto halves = std::bit_cast<std::array<std::uint64_t, 2>>(others);
        if ((halves[0] | halves[1]) != 0) return line;
        std::memcpy(&out[line * digits_in_a_line], start, digits_in_a_line);
    }
    return most;
}

/// OpenSSL's decoder is several times faster than libsodium's, but looks its digits up in a table,
/// and is lax about padding. So it is given only public digits, and not the last four.
std::optional<std::size_t> decode_public_base64(std::span<std::uint8_t> out,
                                                std::string_view text) {
    const std::string_view most = text.substr(0, text.size() < 4 ? 0 : text.size() / 4 * 4 - 4);
    const std::size_t size = most.size() / 4 * 3;
    if (most.find('=') != std::string::npos ||
        std::cmp_not_equal(
            EVP_DecodeBlock(out.data(), bytes_of(most).data(), static_cast<int>(most.size())),
            size))
        return std::nullopt;
    const auto last = decode_base64(out.subspan(size), text.substr(most.size()));
    return last ? std::optional(size + *last) : std::nullopt;
}

/// Text in memory is read in small pieces, since small secrets are quick to allocate.
ArmorReader reader_of(const SecretBuffer& text) {
    return {source_of(text.view()), text.size() * 3 / 2, 1024};
}

std::string place_of_block(std::size_t line) {
    return formatted("in the block at line {}", line);
}

std::vector<Unarmored> read_all_blocks(const SecretBuffer& text, std::optional<Kind> expected,
                                       bool are_trusted) {
    ArmorReader reader = reader_of(text);
    std::vector<Unarmored> blocks;
    try {
        SecretBuffer room(text.size());
        while (const auto label = reader.next_block(expected)) {
            const ByteView payload = room.view().first(reader.read(room.span()));
            blocks.push_back({*label, SecretBuffer::copy_of(payload), reader.line_of_block()});
        }
    } catch (const Error& error) {
        if (reader.line_of_block() == 0 || !reader.has_several_blocks()) throw;
        rethrow_with_context(place_of_block(reader.line_of_block()), error);
    }
    // An update rewrites the whole file, so anything else in it would be lost.
    if (blocks.size() == 1 && blocks[0].label.kind == Kind::secret_key && !reader.is_bare())
        fail(Errc::malformed,
             "a secret key must be alone in its file, with no other text, no quoting and no "
             "escaped line ends");
    if (const auto line = reader.line_of_other_text(); line && are_trusted && blocks.size() > 1)
        fail(Errc::malformed,
             "it holds {} blocks, so it may hold nothing else but blank lines and # comments, and "
             "line {} is quoted or is other text; keep only the blocks that you trust",
             blocks.size(), *line);
    return blocks;
}

}  // namespace

ArmorReader::ArmorReader(ByteSource source, std::uint64_t max_bytes, std::size_t piece_bytes)
    : stream_(std::move(source)),
      max_bytes_(max_bytes),
      piece_bytes_(std::min<std::uint64_t>(max_bytes / 4 * 4 + 4, piece_bytes)) {}

bool ArmorReader::read_text() {
    const std::string_view piece = stream_.next(std::max(piece_bytes_, rest().size()));
    if (piece.empty()) return false;
    if (bytes_read_ += piece.size(); bytes_read_ > max_bytes_)
        fail(Errc::too_large, "too large: the limit is {} GiB of text", max_bytes_ >> 30);
    const std::size_t kept = rest().size();
    if (used_ != 0) std::ranges::copy(bytes_of(rest()), text_.data());
    used_ = 0;
    text_.resize(kept + piece.size());
    std::ranges::copy(bytes_of(piece), text_.data() + kept);
    return true;
}

std::size_t ArmorReader::find_block() {
    std::size_t size = 0;
    while ((size = find_begin_mark(rest())) == rest().size() && size <= max_outer_bytes &&
           read_text()) {
    }
    if (size > max_outer_bytes)
        fail(Errc::too_large, "more than {} MiB of its text is outside any block",
             max_outer_bytes >> 20);
    return size;
}

void ArmorReader::pass_outer_text(std::size_t size, bool block_follows) {
    const SecretBuffer lines = without_white_space(
        SecretBuffer::copy_of(bytes_of(rest().substr(0, size))), Keep::line_ends);
    used_ += size;
    for (std::string_view left = text_of(lines.view());; ++line_) {
        std::string_view line = left.substr(0, left.find('\n'));
        const bool is_last = line.size() == left.size();
        left.remove_prefix(std::min(line.size() + 1, left.size()));
        check_outer_line(line, line_, block_follows && is_last);
        is_bare_ = is_bare_ && line.empty();
        while (line.starts_with("\\n") || line.starts_with("\\r")) line.remove_prefix(2);
        if (!other_line_ && !line.empty() && !line.starts_with('#')) other_line_ = line_;
        if (is_last) return;
    }
}

int ArmorReader::peek() {
    for (;;) {
        // The longest filler has three bytes.
        while (text_.size() - used_ < 3 && read_text()) {
        }
        const std::string_view text = rest();
        const std::size_t size = filler_at(text);
        if (size == 0) return text.empty() ? -1 : static_cast<std::uint8_t>(text[0]);
        if (text[0] == '\n' || text[0] == '\r') ++line_;
        if (text[0] == '>' || text[0] == '\\') is_bare_ = false;
        if (text[0] == '>' && !other_line_) other_line_ = line_;
        used_ += size;
    }
}

// Even if the line is damaged, what this takes of a secret key is only its public start.
std::string ArmorReader::take_boundary() {
    std::string line;
    while (line.size() < 64 && (line.size() <= 5 || !line.ends_with("-----")) && peek() >= 0)
        line += static_cast<char>(text_.data()[used_++]);
    return line;
}

std::optional<Label> ArmorReader::next_block(std::optional<Kind> expected) {
    block_line_ = 0;
    const std::size_t size = find_block();
    const bool is_found = size < rest().size();
    if (!is_found && blocks_ == 0) {
        if (trimmed(rest()).empty()) fail(Errc::malformed, "the file is empty");
        fail(Errc::malformed, "not {}: its -----BEGIN FSIG line is missing or damaged{}",
             expected ? described(*expected) : "an fsig file",
             rest().find('\0') == std::string::npos
                 ? ""
                 : ", and it has zero bytes; if it is UTF-16 with no byte order mark, save it as "
                   "UTF-8");
    }
    pass_outer_text(size, is_found);
    if (!is_found) return std::nullopt;
    ++blocks_;
    block_line_ = line_;
    label_ = label_in(take_boundary(), expected);
    checksum_ = label_->start_checksum();
    decoded_.resize(given_ = ready_ = 0);
    return label_;
}

std::optional<Kind> ArmorReader::first_kind() {
    used_ += find_block();
    const std::string line = take_boundary();
    std::string_view view = line;
    return take_kind(view);
}

bool ArmorReader::has_several_blocks() const {
    return blocks_ > 1 || find_begin_mark(rest()) < rest().size();
}

void ArmorReader::decode_more() {
    digits_.resize(piece_bytes_);
    std::size_t count = 0;
    int next = peek();
    for (; next >= 0 && next != '-' && count < digits_.size(); next = peek()) {
        const ByteView text = bytes_of(rest().substr(0, digits_.size() - count));
        if (const std::size_t lines =
                copy_whole_lines(bytes_of(rest()), digits_.span().subspan(count))) {
            count += lines * digits_in_a_line;
            used_ += lines * (digits_in_a_line + 1);
            line_ += lines;
            continue;
        }
        const auto end = std::find_if(text.begin() + 1, text.end(), is_no_digit);
        std::copy(text.begin(), end, digits_.data() + count);
        const auto run = static_cast<std::size_t>(end - text.begin());
        count += run;
        used_ += run;
    }
    const bool is_last = next < 0 || next == '-';
    if (is_last) {
        // The dashes of a BEGIN line stay, so that `has_several_blocks` sees it.
        const bool is_cut_short = next < 0 || find_begin_mark(rest().substr(0, 64)) == 0;
        for (const char wanted : bare_boundary("END", label_.value())) {
            if (is_cut_short || peek() != wanted)
                fail(Errc::malformed, "the file is truncated: its END line is missing or damaged");
            ++used_;
        }
    }

    const std::size_t kept = decoded_.size() - ready_;
    if (ready_ != 0) std::ranges::copy(decoded_.view().last(kept), decoded_.data());
    given_ = ready_ = 0;
    decoded_.resize(kept + count / 4 * 3 + 1);
    const auto size = (label_->kind == Kind::secret_key ? decode_base64 : decode_public_base64)(
        decoded_.span().subspan(kept), text_of(digits_.view().first(count)));
    // Only the last four digits may have padding.
    if (!size || (!is_last && *size != count / 4 * 3))
        fail(Errc::malformed, "the file is damaged: its body is not base64");
    decoded_.resize(kept + *size);
    if (decoded_.size() < armor_checksum_bytes)
        fail(Errc::malformed, "the file is damaged: its body is missing");
    ready_ = decoded_.size() - armor_checksum_bytes;
    checksum_.value().update(decoded_.view().first(ready_));
    if (!is_last) return;

    SecretBuffer wanted(armor_checksum_bytes);
    checksum_.value().finish(wanted.data());
    if (sodium_memcmp(wanted.data(), decoded_.data() + ready_, armor_checksum_bytes) != 0)
        fail(Errc::malformed, "the file is damaged: its checksum does not match");
    label_.reset();
}

std::size_t ArmorReader::read(std::span<std::uint8_t> out) {
    std::size_t filled = 0;
    while (filled < out.size() && (given_ < ready_ || label_)) {
        if (given_ == ready_) decode_more();
        const std::size_t count = std::min(out.size() - filled, ready_ - given_);
        std::ranges::copy(decoded_.view().subspan(given_, count), out.subspan(filled).begin());
        given_ += count;
        filled += count;
    }
    return filled;
}

void ArmorReader::finish() {
    while (label_) decode_more();
    if (next_block(std::nullopt))
        fail(Errc::malformed, "it holds several blocks, and only one is wanted here");
}

Unarmored unarmor(const SecretBuffer& text, std::optional<Kind> expected) {
    std::vector<Unarmored> blocks = read_all_blocks(text, expected, false);
    if (blocks.size() == 1) return std::move(blocks[0]);
    fail(Errc::malformed,
         "it holds {} blocks, and only one is wanted here; the first two start at lines {} and {}",
         blocks.size(), blocks[0].line, blocks[1].line);
}

void unarmor_each(const SecretBuffer& text, std::optional<Kind> expected,
                  const std::function<void(const Unarmored&)>& use) {
    const std::vector<Unarmored> blocks = read_all_blocks(text, expected, expected.has_value());
    for (const Unarmored& block : blocks)
        blocks.size() == 1 ? use(block)
                           : with_context(place_of_block(block.line), [&] { use(block); });
}

std::optional<Kind> kind_at(const SecretBuffer& start) try {
    return reader_of(start).first_kind();
} catch (const Error&) {
    return std::nullopt;  // It is not text.
}

std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out, std::string_view text) {
    // libsodium must not be given a null buffer.
    if (out.empty()) return text.empty() ? std::optional<std::size_t>(0) : std::nullopt;
    // libsodium 1.0.18 takes any byte above 127 for '/'.
    unsigned all_bits = 0;
    for (const std::uint8_t c : bytes_of(text)) all_bits |= c;
    std::size_t size = 0;
    if (all_bits > 127 ||
        sodium_base642bin(out.data(), out.size(), text.data(), text.size(), nullptr, &size, nullptr,
                          sodium_base64_VARIANT_ORIGINAL) != 0)
        return std::nullopt;
    return size;
}

}  // namespace fsig::detail
