#include "tests/support/disk.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace test {

namespace fs = std::filesystem;
using fsig::detail::File;
using Kind = hooks::DiskCall::Kind;

namespace {

void put(Bytes& content, std::uint64_t offset, ByteView data) {
    content.resize(std::max(content.size(), offset + data.size()));
    std::ranges::copy(data, content.data() + offset);
}

}  // namespace

FaultyDisk::FaultyDisk(std::vector<Path> folders) : folders_(std::move(folders)) {
    for (Path& folder : folders_) folder = fs::canonical(folder);
    start();
}

void FaultyDisk::start() {
    inodes_.clear();
    listings_.clear();
    note_listings();
    for (auto& [number, inode] : inodes_) inode.durable = copy_of(inode.held.read_to_end(1 << 20));
}

void FaultyDisk::note_listings() {
    for (const Path& folder : folders_) {
        Listing listing;
        for (const auto& entry : fs::directory_iterator(folder)) {
            const Path& path = entry.path();
            const ino_t number = listing[path] = fsig::detail::status_of(path)->st_ino;
            if (!inodes_.contains(number)) inodes_.emplace(number, Inode{File(path, O_RDONLY)});
        }
        auto& history = listings_[folder];
        if (history.empty() || history.back() != listing) history.push_back(listing);
    }
}

int FaultyDisk::hear(const hooks::DiskCall& call) {
    note_listings();
    if (dead()) return EIO;
    struct stat status {};
    if (call.descriptor >= 0) fstat(call.descriptor, &status);
    // Other folders, such as the state folder, are on another disk.
    if (call.descriptor >= 0 && !inodes_.contains(status.st_ino) &&
        !listings_.contains(call.path()))
        return 0;
    const bool faulty = calls_ == faulty_call_ || (fault_ == Fault::full && calls_ > faulty_call_ &&
                                                   call.kind == Kind::write);
    ++calls_;

    if (call.kind == Kind::write) {
        const ByteView data = call.data.first(
            faulty ? std::min<std::size_t>(call.data.size() / 2, 40) : call.data.size());
        inodes_.at(status.st_ino).unsynced.push_back({call.offset, {data.begin(), data.end()}});
        if (faulty) File::duplicate(call.descriptor, "").write_at(call.offset, data);
    } else if (call.kind == Kind::sync && S_ISDIR(status.st_mode)) {
        auto& history = listings_.at(call.path());
        if (!faulty) history.erase(history.begin(), history.end() - 1);
    } else if (call.kind == Kind::sync && !dead()) {
        Inode& inode = inodes_.at(status.st_ino);
        for (const Write& write : std::exchange(inode.unsynced, {})) {
            if (!faulty) put(inode.durable, write.offset, write.data);
        }
    }
    return !faulty ? 0 : fault_ == Fault::full ? ENOSPC : EIO;
}

bool FaultyDisk::run(Fault fault, unsigned call, const std::function<void()>& action) {
    fault_ = fault;
    faulty_call_ = call;
    calls_ = 0;
    try {
        action();
    } catch (const fsig::Error& error) {
        INFO(error.what());
        REQUIRE(calls_ > call);  // Only a fault may make it fail.
    }
    faulty_call_ = ~0U;
    return calls_ > call;
}

void FaultyDisk::lose_power(Random& random) {
    note_listings();
    for (const auto& [folder, history] : listings_) {
        for (const auto& [path, number] : history.back()) fs::remove(path);
        for (const auto& [path, number] : history[random.below(history.size())]) {
            Inode& inode = inodes_.at(number);
            for (const auto& [offset, data] : inode.unsynced) {
                const std::uint64_t fate = random.below(4);
                if (fate == 1) put(inode.durable, offset, data);
                if (fate == 2)
                    put(inode.durable, offset, ByteView(data).first(random.below(data.size() + 1)));
                if (fate == 3) put(inode.durable, offset, random.bytes(data.size()));
            }
            write_text(path, fsig::text_of(inode.durable));
            fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
        }
    }
    start();
}

}  // namespace test
