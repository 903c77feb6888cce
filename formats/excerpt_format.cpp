#include "formats/excerpt_format.hpp"

#include "src/encoding/codec.hpp"

namespace fsig::detail {

Bytes ExcerptHead::encode() const {
    Writer out;
    out.bytes(fingerprint).u64(seal_count);
    return (before ? out.bytes(encode_for_excerpt(*before)) : out.u32(0)).take();
}

// A file that is still empty says nothing of the line on which the file before it ended.
LineStart ExcerptHead::line_start(Period first) const {
    if (before && before->end != 0) return before->mid_line ? LineStart::partial : LineStart::whole;
    return (before ? before->period : first).value == 0 ? LineStart::whole : LineStart::unproven;
}

Bytes encode_for_excerpt(const Seal& seal) {
    return Writer().field(seal.encode(seal.raw).view()).take();
}

ExcerptReader::ExcerptReader(ByteSource payload) : payload_(std::move(payload)) {
    constexpr std::string_view what = "the excerpt's head";
    count_bytes(sizeof(Digest) + sizeof(std::uint64_t));
    Reader in(take(total_bytes_, what));
    head_.fingerprint = in.array<sizeof(Digest)>(what);
    head_.seal_count = in.u64(what);
    if (head_.seal_count == 0) fail(Errc::malformed, "the excerpt has no seals");
    if (head_.seal_count > max_excerpt_seals)
        fail(Errc::too_large, "the excerpt has {} seals; the limit is {}", head_.seal_count,
             max_excerpt_seals);
    head_.before = take_seal();
}

ByteView ExcerptReader::take(std::size_t count, std::string_view what) {
    block_.resize(count);
    if (payload_(block_) != count) fail(Errc::malformed, "the data ends inside {}", what);
    return block_;
}

void ExcerptReader::count_bytes(std::uint64_t count) {
    if (count > max_excerpt_bytes - total_bytes_)
        fail(Errc::too_large, "the excerpt is too large: the limit is {} GiB of records and seals",
             max_excerpt_bytes >> 30);
    total_bytes_ += count;
}

std::optional<Seal> ExcerptReader::take_seal() {
    constexpr std::string_view what = "a seal";
    const std::uint32_t size = Reader(take(sizeof(std::uint32_t), what)).u32(what);
    if (size > Seal::max_bytes)
        fail(Errc::too_large, "a seal has {} bytes; the limit is {}", size, Seal::max_bytes);
    count_bytes(sizeof size + size);
    return size == 0 ? std::nullopt : std::optional(Seal::decode(take(size, what)));
}

std::optional<Seal> ExcerptReader::next_seal() {
    read_bytes([](ByteView) {});
    if (seals_read_ == head_.seal_count) {
        block_.resize(1);
        if (payload_(block_) != 0) fail(Errc::malformed, "stray bytes follow the data");
        return std::nullopt;
    }
    std::optional<Seal> seal = take_seal();
    if (!seal) fail(Errc::malformed, "one of the excerpt's seals is empty");
    if (seals_read_++ == 0 && !seal->opens && !head_.before)
        fail(Errc::malformed,
             "an excerpt must have the seal before its first, unless that one opens a file");
    bytes_left_ = seal->end - seal->start;
    count_bytes(bytes_left_);
    return seal;
}

void ExcerptReader::read_bytes(const ByteSink& use) {
    while (bytes_left_ != 0) {
        const ByteView block = take(std::min<std::uint64_t>(bytes_left_, 65536), "the records");
        bytes_left_ -= block.size();
        use(block);
    }
}

LogExcerptInfo describe_excerpt(ByteSource payload) {
    ExcerptReader reader(std::move(payload));
    std::optional<LogExcerptInfo> info;
    while (const auto seal = reader.next_seal()) {
        if (!info) info = {reader.head().fingerprint, seal->period, seal->period, 0};
        info->last = seal->period;
        info->bytes += seal->end - seal->start;
    }
    return info.value();
}

}  // namespace fsig::detail
