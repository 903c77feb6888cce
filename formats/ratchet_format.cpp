#include "formats/ratchet_format.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/secret/random.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {

namespace {

/// What a ratchet file of any version starts with.
constexpr std::string_view ratchet_mark = "FSIG RATCHET V";
constexpr std::string_view ratchet_line = "FSIG RATCHET V1\n";
constexpr std::size_t ratchet_value_bytes = 32;

}  // namespace

std::size_t ratchet_slot_offset(std::uint64_t counter) {
    return (1 + counter % 2) * ratchet_sector_bytes;
}

SecretBuffer ratchet_slot(const Digest& key, const RatchetValue& value) {
    SecretWriter out;
    out.u64(value.position.counter).bytes(value.position.salt).bytes(value.secret.view());
    SecretBuffer checksum(16);
    blake2b(checksum.span(), {bytes_of(ratchet_line), key, out.view()});
    SecretBuffer slot = out.bytes(checksum.view()).take();
    slot.resize(ratchet_sector_bytes);
    return slot;
}

RatchetValue RatchetValue::step_to(const RatchetPosition& to) const {
    RatchetValue next{to, SecretBuffer(ratchet_value_bytes)};
    kdf(next.secret.span(), "fsig ratchet step v1",
        {secret.view(), Writer().u64(to.counter).bytes(to.salt).view()});
    return next;
}

RatchetContents parse_ratchet(ByteView contents) {
    if (!text_of(contents).starts_with(ratchet_mark)) fail(Errc::malformed, "not a ratchet file");
    if (!text_of(contents).starts_with(ratchet_line))
        fail(Errc::unsupported, "this version of ratchet file needs a newer fsig");
    if (contents.size() != 3 * ratchet_sector_bytes) {
        fail(Errc::malformed, "the ratchet file is damaged: it has {} bytes, not {}",
             contents.size(), 3 * ratchet_sector_bytes);
    }
    const auto key = Reader(contents.subspan(ratchet_line.size())).array<sizeof(Digest)>("the key");
    std::optional<RatchetValue> latest;
    unsigned whole = 0;
    for (const std::size_t offset : {ratchet_slot_offset(0), ratchet_slot_offset(1)}) {
        Reader in(contents.subspan(offset, ratchet_sector_bytes));
        RatchetValue value{{in.u64("a slot"), in.array<16>("a slot")},
                           SecretBuffer::copy_of(in.bytes(ratchet_value_bytes, "a slot"))};
        if (ratchet_slot_offset(value.position.counter) != offset ||
            sodium_memcmp(ratchet_slot(key, value).data(), &contents[offset],
                          ratchet_sector_bytes) != 0) {
            continue;
        }
        ++whole;
        if (!latest || latest->position.counter < value.position.counter) latest = std::move(value);
    }
    if (!latest)
        fail(Errc::malformed, "the ratchet file is damaged: neither slot holds a valid value");
    return {key, std::move(*latest), whole == 2};
}

RatchetValue RatchetValue::first() {
    RatchetValue value{{}, random_secret(ratchet_value_bytes)};
    fill_random(value.position.salt);
    return value;
}

RatchetValue RatchetValue::next() const {
    RatchetPosition to{position.counter + 1};
    fill_random(to.salt);
    return step_to(to);
}

SecretBuffer new_ratchet_file(const Digest& key, const RatchetValue& value) {
    SecretBuffer all = SecretWriter().bytes(bytes_of(ratchet_line)).bytes(key).take();
    all.resize(3 * ratchet_sector_bytes);
    std::ranges::copy(ratchet_slot(key, value).view(),
                      all.data() + ratchet_slot_offset(value.position.counter));
    return all;
}

std::optional<RatchetInfo> describe_ratchet(ByteView contents) {
    if (text_of(contents).starts_with(store_mark))
        fail(Errc::malformed, "this is a store of ratchets, which `fsig ratchet --list` describes");
    if (!text_of(contents).starts_with(ratchet_mark)) return std::nullopt;
    const RatchetContents parsed = parse_ratchet(contents);
    return RatchetInfo{parsed.key, parsed.latest.position.counter};
}

bool holds_ratchet(const Path& path) {
    const SecretBuffer start = start_of_file(path);
    return text_of(start.view()).starts_with(ratchet_mark) ||
           text_of(start.view()).starts_with(store_mark);
}

}  // namespace fsig::detail
