#include "formats/armor_stream.hpp"

#include <algorithm>
#include <array>

#include "formats/pasted_text.hpp"
#include "src/encoding/codec.hpp"
#include "src/encoding/text.hpp"

namespace fsig::detail {
namespace {

/// Enough of the text to hold a whole BEGIN or END line.
constexpr std::size_t boundary_bytes = 128;

Blake2b started_checksum(Kind kind) {
    Blake2b checksum(armor_checksum_bytes);
    checksum.update_field(bytes_of(label_of(kind)));
    return checksum;
}

}  // namespace

ArmorWriter::ArmorWriter(Kind kind, ByteSink sink)
    : kind_(kind), sink_(std::move(sink)), checksum_(started_checksum(kind)) {
    sink_(bytes_of(boundary_line("BEGIN", label_of(kind_))));
}

void ArmorWriter::write(ByteView payload) {
    checksum_.update(payload);
    waiting_.insert(waiting_.end(), payload.begin(), payload.end());
    if (waiting_.size() >= 65536) encode(waiting_.size() / base64_line_bytes * base64_line_bytes);
}

void ArmorWriter::finish() {
    waiting_.resize(waiting_.size() + armor_checksum_bytes);
    checksum_.finish(&waiting_[waiting_.size() - armor_checksum_bytes]);
    encode(waiting_.size());
    sink_(bytes_of(boundary_line("END", label_of(kind_))));
}

void ArmorWriter::encode(std::size_t count) {
    Bytes text(base64_lines_size(count));
    write_base64_lines(text, ByteView(waiting_).first(count));
    sink_(text);
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
}

ArmorReader::ArmorReader(Kind kind, ByteSource source, std::uint64_t max_bytes)
    : kind_(kind),
      stream_(std::move(source)),
      max_bytes_(max_bytes),
      checksum_(started_checksum(kind)) {
    while (bare_.size() < max_outer_bytes + boundary_bytes && read_text()) {
    }
    if (bare_.empty()) fail(Errc::malformed, "the file is empty");
    const std::size_t begin = bare_.find(begin_mark);
    if (begin > max_outer_bytes) {
        if (text_ended_ && begin == std::string::npos) fail_for_lack_of_a_block(kind);
        fail(Errc::too_large, "it has no -----BEGIN FSIG line in its first {} MiB",
             max_outer_bytes >> 20);
    }
    std::string_view rest = std::string_view(bare_).substr(begin);
    take_first_line(rest, kind);
    bare_.erase(0, bare_.size() - rest.size());
}

bool ArmorReader::read_text() {
    if (text_ended_) return false;
    const std::size_t kept = text_.size();
    text_ended_ = !stream_.append_to(text_);
    bytes_read_ += text_.size() - kept;
    if (bytes_read_ > max_bytes_)
        fail(Errc::too_large, "too large: the limit is {} GiB of text", max_bytes_ >> 30);

    // The longest thing to drop has three bytes.
    const std::size_t undecided = text_ended_ ? 0 : 2;
    std::string_view rest = text_;
    while (rest.size() > undecided) {
        const std::string_view decided = rest.substr(0, rest.size() - undecided);
        const auto plain = static_cast<std::size_t>(
            std::ranges::find_if(
                decided,
                [](unsigned char c) { return c <= ' ' || c > '~' || c == '>' || c == '\\'; }) -
            decided.begin());
        const std::size_t dropped =
            plain != 0 ? 0 : std::max(white_space_at(rest), filler_at(rest));
        const std::size_t taken = std::max({plain, dropped, std::size_t{1}});
        if (dropped == 0) bare_ += rest.substr(0, taken);
        rest.remove_prefix(taken);
    }
    text_.erase(0, text_.size() - rest.size());
    return true;
}

void ArmorReader::decode_more() {
    const std::size_t dash = bare_.find('-');
    const bool is_last = dash != std::string::npos;
    // Only the last four digits may have padding, so some are always left for the last call.
    const std::size_t digits =
        is_last ? dash : (bare_.size() - std::min<std::size_t>(bare_.size(), 1)) / 4 * 4;
    if (!is_last && digits == 0) {
        if (!read_text()) fail_for_lack_of_an_end();
        return;
    }
    decoded_.erase(decoded_.begin(), decoded_.begin() + static_cast<std::ptrdiff_t>(ready_));
    given_ = ready_ = 0;
    const std::size_t kept = decoded_.size();
    decoded_.resize(kept + digits / 4 * 3 + 1);
    const auto count =
        decode_base64(std::span(decoded_).subspan(kept), std::string_view(bare_).substr(0, digits));
    if (!count || (!is_last && *count != digits / 4 * 3))
        fail(Errc::malformed, "the file is damaged: its body is not base64");
    bare_.erase(0, digits);
    decoded_.resize(kept + *count);
    ready_ = decoded_.size() - std::min(decoded_.size(), armor_checksum_bytes);
    checksum_.update(ByteView(decoded_).first(ready_));
    if (is_last) read_end();
}

void ArmorReader::read_end() {
    const std::string last = bare_end_line(kind_);
    while (bare_.size() <= last.size() + max_outer_bytes && read_text()) {
    }
    if (!bare_.starts_with(last)) fail_for_lack_of_an_end();
    if (bare_.find(begin_mark) != std::string::npos)
        fail(Errc::malformed, "it holds several blocks, and only one is wanted here");
    if (bare_.size() > last.size() + max_outer_bytes)
        fail(Errc::too_large, "more than {} MiB of text follows its END line",
             max_outer_bytes >> 20);
    std::array<std::uint8_t, armor_checksum_bytes> wanted{};
    checksum_.finish(wanted.data());
    if (!std::ranges::equal(wanted, ByteView(decoded_).subspan(ready_)))
        fail(Errc::malformed, "the file is damaged: its checksum does not match");
    ended_ = true;
}

std::size_t ArmorReader::read(std::span<std::uint8_t> out) {
    std::size_t filled = 0;
    while (filled < out.size() && (given_ < ready_ || !ended_)) {
        if (given_ == ready_) decode_more();
        const std::size_t count = std::min(out.size() - filled, ready_ - given_);
        std::ranges::copy(ByteView(decoded_).subspan(given_, count), out.subspan(filled).begin());
        given_ += count;
        filled += count;
    }
    return filled;
}

void ArmorReader::skip_to_end() {
    while (!ended_) decode_more();
    given_ = ready_;
}

}  // namespace fsig::detail
