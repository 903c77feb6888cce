#include "keys/ratchet/ratchet_file.hpp"

#include <fcntl.h>

#include "keys/store/key_file.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

File open_ratchet_file(const Path& path) try {
    File file(path, O_RDWR | O_NONBLOCK);
    if (!S_ISREG(file.status().st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    check_private(file, path);
    return file;
} catch (const Error& error) {
    fail(error.code(), "the key's ratchet file, {}", error.what());
}

}  // namespace

bool RatchetFile::serves(const Path& path, const Digest& key) try {
    return holds_ratchet(path) &&
           parse_ratchet(File(path, O_RDONLY).read_to_end(3 * ratchet_sector_bytes).view()).key ==
               key;
} catch (const Error&) {
    return false;
}

RatchetFile::RatchetFile(const Path& path, const Digest& key, std::chrono::milliseconds lock_wait)
    : Ratchet(path, "ratchet file"),
      file_(open_ratchet_file(path), lock_wait,
            path.string() + ": the ratchet file is in use, with another copy of the key"),
      key_(key) {
    sync_folder_of(std::filesystem::canonical(path));
    const SecretBuffer contents = file_.read_to_end(std::size_t{1} << 20);
    const RatchetContents parsed =
        with_context(path.native(), [&] { return parse_ratchet(contents.view()); });
    if (parsed.key != key) {
        fail(Errc::key_mismatch, "{}: is the ratchet file of another key, {}", path.string(),
             to_hex(parsed.key));
    }
    set_latest(parsed.latest);
    both_whole_ = parsed.both_whole;
}

void RatchetFile::check_can_change(Step /*step*/) {
    if (!file_.is_at(file_.path())) {
        fail(Errc::storage, "{}: the ratchet file was moved or replaced while in use",
             file_.path().string());
    }
}

void RatchetFile::settle(const RatchetValue& value, Step /*step*/) {
    // After a failed sync, a slot's contents may exist only in the page cache, so both slots are
    // written again. But if the old slot is no longer valid, the new one has been synced, and
    // rewriting it could tear the only value.
    if (value.position != latest().position || both_whole_) {
        file_.write_at(ratchet_slot_offset(value.position.counter),
                       ratchet_slot(key_, value).view());
        file_.sync();
    }
    file_.write_at(ratchet_slot_offset(value.position.counter + 1), Bytes(ratchet_sector_bytes));
    file_.sync();
    set_latest(value);
    both_whole_ = false;
}

}  // namespace fsig::detail
