#include "formats/store_format.hpp"

#include "formats/secret_key_format.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

constexpr std::string_view store_line = "FSIG RATCHET STORE V1\n";
constexpr std::size_t store_checksum_bytes = 16;
constexpr std::size_t max_problem_bytes = 1024;

std::uint64_t store_seconds(Time time) {
    return static_cast<std::uint64_t>(
        std::clamp(time, Time{}, max_time).time_since_epoch().count());
}

Time read_store_time(Reader& in) {
    const std::uint64_t seconds = in.u64("a time");
    if (seconds > store_seconds(max_time)) fail(Errc::malformed, "a time is out of range");
    return Time(Duration(seconds));
}

bool read_store_flag(Reader& in) {
    const std::uint8_t flag = in.u8("a flag");
    if (flag > 1) fail(Errc::malformed, "a flag is neither 0 nor 1");
    return flag == 1;
}

SecretBuffer store_cipher_key(ByteView secret) {
    SecretBuffer key(store_secret_bytes);
    kdf(key.span(), "fsig store v1", {secret});
    return key;
}

std::size_t sealed_values_bytes(std::size_t entries) {
    return entries * store_secret_bytes + encryption_overhead_bytes;
}

}  // namespace

StoreContents StoreContents::parse(ByteView file) {
    if (!text_of(file).starts_with(store_mark)) fail(Errc::malformed, "not a store of ratchets");
    if (!text_of(file).starts_with(store_line))
        fail(Errc::unsupported, "this version of store needs a newer fsig");
    const ByteView checked = file.first(file.size() - store_checksum_bytes);
    std::array<std::uint8_t, store_checksum_bytes> checksum{};
    blake2b(checksum, {checked});
    if (!std::ranges::equal(checksum, file.last(store_checksum_bytes)))
        fail(Errc::malformed, "the store is damaged: its checksum is wrong");

    Reader in(checked);
    in.bytes(store_line.size(), "the first line");
    StoreContents store{
        .id = in.array<sizeof(StoreId)>("the name"),
        .place = text_of(in.field("the path", max_path_bytes)),
        .storage_key = in.array<sizeof(Digest)>("the storage key"),
        .endorsement_key = in.array<sizeof(Digest)>("the endorsement key"),
        .first_index = in.u32("the index"),
        .password = SecretBuffer::copy_of(in.bytes(store_secret_bytes, "the password")),
        .generation = in.u64("the generation"),
        .paid_until = read_store_time(in),
        .stepped = read_store_time(in),
        .dead_before = read_store_time(in)};
    store.unfinished = read_store_flag(in);
    store.owed = read_store_flag(in);
    store.problem = text_of(in.field("the problem", max_problem_bytes));
    store.failing_since = read_store_time(in);
    const std::uint16_t count = in.u16("the number of keys");
    if (count > max_store_keys) fail(Errc::malformed, "the store has too many keys");
    while (store.entries.size() < count) {
        store.entries.push_back({in.array<sizeof(Digest)>("a key"),
                                 in.array<sizeof(RatchetTag)>("a key"),
                                 text_of(in.field("a key's path", max_path_bytes)),
                                 read_store_time(in),
                                 read_store_flag(in),
                                 {{in.u64("a key"), in.array<16>("a key")}, {}}});
    }
    in.bytes(sealed_values_bytes(count), "the secrets");
    in.finish();
    return store;
}

void StoreContents::decrypt(ByteView file, ByteView secret) {
    const ByteView checked = file.first(file.size() - store_checksum_bytes);
    const ByteView sealed = checked.last(sealed_values_bytes(entries.size()));
    const auto values = decrypted(sealed, checked.first(checked.size() - sealed.size()),
                                  store_cipher_key(secret).view());
    if (!values) fail(Errc::key_mismatch, "the TPM's secret does not open the store");
    Reader in(values->view());
    for (StoreEntry& entry : entries)
        entry.value.secret = SecretBuffer::copy_of(in.bytes(store_secret_bytes, "a secret"));
}

SecretBuffer StoreContents::encode(ByteView secret) const {
    SecretWriter out;
    out.bytes(bytes_of(store_line))
        .bytes(id)
        .field(place.native())
        .bytes(storage_key)
        .bytes(endorsement_key);
    out.u32(first_index).bytes(password.view()).u64(generation);
    for (const Time time : {paid_until, stepped, dead_before}) out.u64(store_seconds(time));
    out.u8(unfinished ? 1 : 0).u8(owed ? 1 : 0);
    out.field(std::string_view(problem).substr(0, max_problem_bytes));
    out.u64(store_seconds(failing_since)).u16(entries.size());
    SecretWriter values;
    for (const StoreEntry& entry : entries) {
        out.bytes(entry.key).bytes(entry.tag);
        out.field(std::string_view(entry.key_file.native()).substr(0, max_path_bytes));
        out.u64(store_seconds(entry.bound)).u8(entry.was_unbound ? 1 : 0);
        out.u64(entry.value.position.counter).bytes(entry.value.position.salt);
        values.bytes(entry.value.secret.view());
    }
    out.bytes(encrypted(values.view(), out.view(), store_cipher_key(secret).view()));
    std::array<std::uint8_t, store_checksum_bytes> checksum{};
    blake2b(checksum, {out.view()});
    return out.bytes(checksum).take();
}

}  // namespace fsig::detail
