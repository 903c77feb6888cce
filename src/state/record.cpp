#include "src/state/record.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "src/state/folder.hpp"

namespace fsig::detail {
namespace {

/// The two slots lie in different blocks of the disk, so that a torn write damages only one.
constexpr std::uint64_t slot_distance = 4096;
constexpr std::size_t value_offset = 8 + sizeof(Digest);

/// Runs `action`, and passes over any failure of the file system.
void if_possible(const auto& action) try { action(); } catch (const Error& error) {
    if (error.code() != Errc::storage) throw;
}

}  // namespace

StateRecord::StateRecord(Kind kind, const Digest& fingerprint)
    : kind_(kind), fingerprint_(fingerprint), path_(state_folder()) {
    if (path_)
        *path_ /=
            Path(std::array{"marks", "parameters", "keyrings"}.at(static_cast<std::size_t>(kind))) /
            to_hex(fingerprint);
}

Bytes StateRecord::encode(const Value& value) const {
    Writer out;
    out.bytes(bytes_of(
                  std::array{"FSIGMRK", "FSIGPAR", "FSIGRNG"}.at(static_cast<std::size_t>(kind_))))
        .u8(1);
    out.bytes(fingerprint_).u64(value.number);
    if (kind_ == Kind::keyring) out.bytes(value.hash);
    const Digest checksum = sha256({out.view()});
    return out.bytes(checksum).take();
}

StateRecord::Slots StateRecord::slots_of(const File& file) const {
    Slots values{};
    for (std::size_t slot = 0; slot < values.size(); ++slot) {
        Bytes stored(value_offset + 8 + sizeof(Digest) * (kind_ == Kind::keyring ? 2 : 1));
        if_possible([&] { static_cast<void>(file.read_at(slot * slot_distance, stored)); });
        Reader in(ByteView(stored).subspan(value_offset));
        Value value{in.u64("a record")};
        if (kind_ == Kind::keyring) value.hash = in.array<sizeof(Digest)>("a record");
        if (stored == encode(value)) values[slot] = value;
    }
    return values;
}

std::optional<File> StateRecord::open(int flags) const {
    // Without O_NONBLOCK, opening a named pipe would wait for ever.
    const int descriptor =
        path_ ? ::open(path_->c_str(), flags | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC, 0600) : -1;
    if (descriptor < 0) return std::nullopt;
    File file = File::adopt(descriptor, *path_);
    struct stat status {};
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
    return file;
}

StateRecord::Value StateRecord::value() const {
    const std::optional<File> file = open(O_RDONLY);
    return file ? std::ranges::max(slots_of(*file)) : Value{};
}

StateRecord::Change::Change(StateRecord& record, std::chrono::milliseconds wait) : record_(record) {
    if_possible([&] {
        std::optional<File> file = record.open(O_RDWR);
        if (!file && record.path_ && make_state_folder(record.path_->parent_path()))
            file = record.open(O_RDWR | O_CREAT);
        if (file)
            file_.emplace(std::move(*file), wait,
                          record.kind_ == Kind::keyring
                              ? "another program has locked the keyring's record"
                              : "another copy of the key is signing");
    });
}

StateRecord::Value StateRecord::Change::value() const {
    return file_ ? std::ranges::max(record_.slots_of(*file_)) : record_.value();
}

void StateRecord::Change::raise_to(std::uint64_t value, const Digest& hash) {
    if (!file_) return;
    if_possible([&] {
        const Slots slots = record_.slots_of(*file_);
        const std::uint64_t stored = std::ranges::max(slots).number;
        // Whoever wrote the stored number may have been killed before syncing it.
        if (value <= stored && value <= record_.synced_) return;
        if (stored == 0) sync_folder_of(file_->path());
        if (value > stored)
            file_->write_at(slots[1] < slots[0] ? slot_distance : 0, record_.encode({value, hash}));
        file_->sync();
        record_.synced_ = value;
    });
}

}  // namespace fsig::detail
