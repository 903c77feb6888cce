#include "formats/seal.hpp"

#include "formats/armor_reader.hpp"
#include "formats/statement.hpp"
#include "src/encoding/text.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t line_checksum_bytes = 8;

/// The flags in the order of their bits in the encoding, from bit 0 up.
constexpr std::array seal_flags{&Seal::opens,         &Seal::closes,   &Seal::recovered,
                                &Seal::clock_stepped, &Seal::mid_line, &Seal::in_doubt};

Writer body_of(const Seal& seal) {
    unsigned bits = 0;
    for (std::size_t i = 0; i < seal_flags.size(); ++i)
        bits |= (seal.*seal_flags[i] ? 1U : 0U) << i;
    Writer out;
    out.u64(seal.period.value).bytes(seal.previous);
    out.u64(static_cast<std::uint64_t>(seal.time.time_since_epoch().count())).u8(bits);
    out.u64(seal.start).u64(seal.end).u64(seal.line_ends).bytes(seal.data);
    if (seal.in_doubt) out.u8(seal.prefixes.size());
    for (const auto& [end, data] : seal.prefixes) out.u64(end).bytes(data);
    return out;
}

}  // namespace

Bytes Seal::statement(const Digest& key) const {
    return statement_of("fsig seal statement v1", key, period, {}, sha256({body_of(*this).view()}));
}

Digest Seal::hash(const Digest& key) const {
    return sha256({statement(key)});
}

SecretBuffer Seal::encode(ByteView signature) const {
    return SecretWriter().bytes(body_of(*this).view()).field(signature).take();
}

Seal Seal::decode(ByteView encoding) {
    constexpr std::string_view what = "a seal";
    Reader in(encoding);
    Seal seal{Period{in.u64(what)}, in.array<sizeof(Digest)>(what),
              Time(Duration(static_cast<std::int64_t>(in.u64(what))))};
    const unsigned bits = in.u8(what);
    for (std::size_t i = 0; i < seal_flags.size(); ++i) seal.*seal_flags[i] = (bits >> i & 1) != 0;
    seal.start = in.u64(what);
    seal.end = in.u64(what);
    seal.line_ends = in.u64(what);
    seal.data = in.array<sizeof(Digest)>(what);
    bool is_orderly = !seal.in_doubt || seal.closes;
    seal.prefixes.resize(seal.in_doubt ? in.u8(what) : 0);
    for (std::uint64_t after = seal.start; Prefix & prefix : seal.prefixes) {
        prefix = {in.u64(what), in.array<sizeof(Digest)>(what)};
        is_orderly &= std::exchange(after, prefix.end) < prefix.end && prefix.end < seal.end;
    }
    const ByteView raw = in.field(what);
    seal.raw.assign(raw.begin(), raw.end());
    in.finish();
    if (!is_orderly || bits >> seal_flags.size() != 0 || seal.time < Time{} ||
        seal.time > max_time || seal.start > seal.end || !std::in_range<off_t>(seal.end) ||
        seal.line_ends > seal.end - seal.start) {
        fail(Errc::malformed, "a seal holds a value that is out of range");
    }
    return seal;
}

std::string Seal::line() const {
    Writer out;
    out.bytes(encode(raw).view());
    const Digest checksum = sha256({out.view()});
    const ByteView all = out.bytes(ByteView(checksum).first(line_checksum_bytes)).view();
    std::string text(sodium_base64_encoded_len(all.size(), sodium_base64_VARIANT_ORIGINAL), '\0');
    sodium_bin2base64(text.data(), text.size(), all.data(), all.size(),
                      sodium_base64_VARIANT_ORIGINAL);
    text.back() = '\n';  // over the terminator
    return text;
}

std::optional<Seal> Seal::from_line(std::string_view line) try {
    line = trimmed(line);
    Bytes all(line.size() / 4 * 3 + 1);
    const std::size_t size = decode_base64(all, line).value_or(0);
    if (size < line_checksum_bytes) return std::nullopt;
    const ByteView encoding = ByteView(all).first(size - line_checksum_bytes);
    const Digest checksum = sha256({encoding});
    if (!std::equal(checksum.begin(), checksum.begin() + line_checksum_bytes,
                    &all[encoding.size()]))
        return std::nullopt;
    return decode(encoding);
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
    return std::nullopt;
}

std::string seals_header(const Digest& key) {
    return formatted("{}1 {}\n", seals_mark, to_hex(key));
}

std::optional<Digest> key_in_header(std::string_view line) {
    line = trimmed(line);
    const std::size_t gap = line.find(' ', seals_mark.size());
    if (!line.starts_with(seals_mark) || gap == std::string_view::npos) return std::nullopt;
    const std::string_view hex = line.substr(gap + 1, 2 * sizeof(Digest));
    Digest key{};
    sodium_hex2bin(key.data(), key.size(), hex.data(), hex.size(), nullptr, nullptr, nullptr);
    // What a torn write leaves after the mark must not pass for a later version.
    const std::string_view version = line.substr(0, gap).substr(seals_mark.size());
    if (hex != to_hex(key) || version.empty() ||
        version.find_first_not_of("0123456789") != std::string_view::npos)
        return std::nullopt;
    if (version != "1" && version != "2")
        fail(Errc::unsupported, "this version of seals needs a newer fsig");
    return line.size() == gap + 1 + hex.size() ? std::optional(key) : std::nullopt;
}

}  // namespace fsig::detail
