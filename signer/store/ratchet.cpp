#include "signer/store/ratchet.hpp"

#include <fcntl.h>

#include "signer/store/key_file.hpp"
#include "signer/store/outputs.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/in_file.hpp"
#include "src/secret/random.hpp"
#include "src/sodium.hpp"

namespace fsig::detail {
namespace {

using Position = Ratchet::Position;
using Value = Ratchet::Value;

constexpr std::string_view ratchet_line = "FSIG RATCHET V1\n";
/// The header and the two slots each have one, so no write touches another's sector.
constexpr std::size_t sector_bytes = 4096;
constexpr std::size_t ratchet_value_bytes = 32;

std::size_t slot_offset(std::uint64_t counter) {
    return (1 + counter % 2) * sector_bytes;
}

SecretBuffer slot_of(const Digest& key, const Value& value) {
    SecretWriter out;
    out.u64(value.position.counter).bytes(value.position.salt).bytes(value.secret.view());
    SecretBuffer checksum(16);
    blake2b(checksum.span(), {bytes_of(ratchet_line), key, out.view()});
    SecretBuffer slot = out.bytes(checksum.view()).take();
    slot.resize(sector_bytes);
    return slot;
}

Value step(const Value& value, const Position& to) {
    Value next{to, SecretBuffer(ratchet_value_bytes)};
    kdf(next.secret.span(), "fsig ratchet step v1",
        {value.secret.view(), Writer().u64(to.counter).bytes(to.salt).view()});
    return next;
}

struct Parsed {
    Digest key;
    Value latest;
    bool both_whole;
};

Parsed parse(ByteView contents) {
    if (!text_of(contents).starts_with(ratchet_mark)) fail(Errc::malformed, "not a ratchet file");
    if (!text_of(contents).starts_with(ratchet_line))
        fail(Errc::unsupported, "this version of ratchet file needs a newer fsig");
    if (contents.size() != 3 * sector_bytes) {
        fail(Errc::malformed, "the ratchet file is damaged: it has {} bytes, not {}",
             contents.size(), 3 * sector_bytes);
    }
    const auto key = Reader(contents.subspan(ratchet_line.size())).array<sizeof(Digest)>("the key");
    std::optional<Value> latest;
    unsigned whole = 0;
    for (const std::size_t offset : {slot_offset(0), slot_offset(1)}) {
        Reader in(contents.subspan(offset, sector_bytes));
        Value value{{in.u64("a slot"), in.array<16>("a slot")},
                    SecretBuffer::copy_of(in.bytes(ratchet_value_bytes, "a slot"))};
        if (slot_offset(value.position.counter) != offset ||
            sodium_memcmp(slot_of(key, value).data(), &contents[offset], sector_bytes) != 0) {
            continue;
        }
        ++whole;
        if (!latest || latest->position.counter < value.position.counter) latest = std::move(value);
    }
    if (!latest) fail(Errc::malformed, "the ratchet file is damaged: neither slot is whole");
    return {key, std::move(*latest), whole == 2};
}

File open_ratchet(const Path& path) try {
    File file(path, O_RDWR | O_NONBLOCK);
    if (!S_ISREG(file.status().st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    check_private(file);
    return file;
} catch (const Error& error) {
    fail(error.code(), "the key's ratchet file, {}", error.what());
}

}  // namespace

Value Value::first() {
    Value value{{}, random_secret(ratchet_value_bytes)};
    fill_random(value.position.salt);
    return value;
}

Value Value::next() const {
    Position to{position.counter + 1};
    fill_random(to.salt);
    return step(*this, to);
}

SecretBuffer Ratchet::contents(const Digest& key, const Value& value) {
    SecretBuffer all = SecretWriter().bytes(bytes_of(ratchet_line)).bytes(key).take();
    all.resize(3 * sector_bytes);
    std::ranges::copy(slot_of(key, value).view(), all.data() + slot_offset(value.position.counter));
    return all;
}

std::optional<RatchetInfo> Ratchet::describe(ByteView contents) {
    if (!text_of(contents).starts_with(ratchet_mark)) return std::nullopt;
    const Parsed parsed = parse(contents);
    return RatchetInfo{parsed.key, parsed.latest.position.counter};
}

bool Ratchet::serves(const Path& path, const Digest& key) try {
    return holds_ratchet(path) &&
           parse(File(path, O_RDONLY).read_to_end(3 * sector_bytes).view()).key == key;
} catch (const Error&) {
    return false;
}

Ratchet::Ratchet(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait)
    : file_(open_ratchet(path), lock_wait,
            path.string() + ": the ratchet file is in use, with another copy of the key"),
      key_(key) {
    sync_folder_of(std::filesystem::canonical(path));
    const SecretBuffer contents = file_.read_to_end(std::size_t{1} << 20);
    Parsed parsed = in_file(path, [&] { return parse(contents.view()); });
    if (parsed.key != key) {
        fail(Errc::key_mismatch, "{}: is the ratchet file of another key, {}", path.string(),
             to_hex(parsed.key));
    }
    latest_ = std::move(parsed.latest);
    both_whole_ = parsed.both_whole;
}

Value Ratchet::value_at(const Position& position) const {
    const std::uint64_t ours = latest_.position.counter;
    if (position == latest_.position)
        return {position, SecretBuffer::copy_of(latest_.secret.view())};
    if (position.counter == ours + 1) return step(latest_, position);
    if (position.counter > ours) {
        fail(Errc::rolled_back,
             "its ratchet file, {}, has been rolled back: it is at change {}, and the key at {}",
             file_.path().string(), ours, position.counter);
    }
    fail(Errc::rolled_back,
         "the key has been rolled back: this is an old copy, from change {}, and its ratchet file "
         "has gone on to change {}. Only the latest key file opens",
         position.counter, ours);
}

void Ratchet::check_in_place() const {
    if (!file_.is_at(file_.path())) {
        fail(Errc::storage, "{}: the ratchet file was moved or replaced while in use",
             file_.path().string());
    }
}

void Ratchet::settle(const Value& value) {
    // After a failed sync, only memory may have what a slot reads as, so both are written again.
    // But once the old slot is no longer whole, the new one was synced, and a write could tear it.
    if (value.position != latest_.position || both_whole_) {
        file_.write_at(slot_offset(value.position.counter), slot_of(key_, value).view());
        file_.sync();
    }
    file_.write_at(slot_offset(value.position.counter + 1), Bytes(sector_bytes));
    file_.sync();
    latest_ = {value.position, SecretBuffer::copy_of(value.secret.view())};
    both_whole_ = false;
}

}  // namespace fsig::detail
