#include "keys/ratchet/ratchet.hpp"

#include <fcntl.h>

#include "keys/store/key_file.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

File open_ratchet(const Path& path) try {
    File file(path, O_RDWR | O_NONBLOCK);
    if (!S_ISREG(file.status().st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    check_private(file, path);
    return file;
} catch (const Error& error) {
    fail(error.code(), "the key's ratchet file, {}", error.what());
}

}  // namespace

bool Ratchet::serves(const Path& path, const Digest& key) try {
    return holds_ratchet(path) &&
           parse_ratchet(File(path, O_RDONLY).read_to_end(3 * ratchet_sector_bytes).view()).key ==
               key;
} catch (const Error&) {
    return false;
}

Ratchet::Ratchet(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait)
    : file_(open_ratchet(path), lock_wait,
            path.string() + ": the ratchet file is in use, with another copy of the key"),
      key_(key) {
    sync_folder_of(std::filesystem::canonical(path));
    const SecretBuffer contents = file_.read_to_end(std::size_t{1} << 20);
    RatchetContents parsed =
        with_context(path.native(), [&] { return parse_ratchet(contents.view()); });
    if (parsed.key != key) {
        fail(Errc::key_mismatch, "{}: is the ratchet file of another key, {}", path.string(),
             to_hex(parsed.key));
    }
    latest_ = std::move(parsed.latest);
    both_whole_ = parsed.both_whole;
}

RatchetValue Ratchet::value_at(const RatchetPosition& position) const {
    const std::uint64_t ours = latest_.position.counter;
    if (position == latest_.position)
        return {position, SecretBuffer::copy_of(latest_.secret.view())};
    if (position.counter == ours + 1) return latest_.step_to(position);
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

void Ratchet::settle(const RatchetValue& value) {
    // After a failed sync, a slot's contents may exist only in the page cache, so both slots are
    // written again. But if the old slot is no longer valid, the new one has been synced, and
    // rewriting it could tear the only value.
    if (value.position != latest_.position || both_whole_) {
        file_.write_at(ratchet_slot_offset(value.position.counter),
                       ratchet_slot(key_, value).view());
        file_.sync();
    }
    file_.write_at(ratchet_slot_offset(value.position.counter + 1), Bytes(ratchet_sector_bytes));
    file_.sync();
    latest_ = {value.position, SecretBuffer::copy_of(value.secret.view())};
    both_whole_ = false;
}

}  // namespace fsig::detail
