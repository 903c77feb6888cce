#pragma once

#include <map>
#include <memory>

#include "src/os/file.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/support.hpp"

namespace test {

/// A disk that fails on cue, and can lose power. The real folders stand for the page cache, and
/// this keeps what would outlast a crash: only what has been synced is sure to.
class FaultyDisk {
public:
    enum class Fault {
        stop,  ///< the process dies at that call
        once,  ///< that call fails; a failed sync forgets its writes, as Linux's does
        full,  ///< every write from that call on fails, after half of it
    };

    /// Their contents are taken to be durable. They hold only files.
    explicit FaultyDisk(std::vector<Path> folders);

    /// Runs `action` with a fault at its call with this number, and swallows its `fsig::Error`.
    /// Returns whether it came to that call.
    bool run(Fault fault, unsigned call, const std::function<void()>& action);

    /// Whether the process that `run` stands for has died, and so can release nothing.
    [[nodiscard]] bool dead() const { return fault_ == Fault::stop && calls_ > faulty_call_; }

    /// Leaves each folder as it was at some time since its last sync, and each write that was not
    /// synced lost, whole or torn.
    void lose_power(Random& random);

private:
    struct Write {
        std::uint64_t offset;
        Bytes data;
    };
    struct Inode {
        fsig::detail::File held;  // so that its number is not used again
        Bytes durable{};
        std::vector<Write> unsynced{};
    };
    using Listing = std::map<Path, ino_t>;

    void start();
    void note_listings();
    int hear(const hooks::DiskCall& call);

    std::vector<Path> folders_;
    std::map<ino_t, Inode> inodes_;
    std::map<Path, std::vector<Listing>> listings_;  // the first is the durable one
    Fault fault_ = Fault::once;
    unsigned faulty_call_ = ~0U;
    unsigned calls_ = 0;
    hooks::Set<decltype(hooks::disk)> hook_{hooks::disk,
                                            [this](const auto& call) { return hear(call); }};
};

}  // namespace test
