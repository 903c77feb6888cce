#include "src/os/locked_file.hpp"

#include <sys/file.h>

#include <cerrno>
#include <thread>

#include "fsig/error.hpp"
#include "src/os/key_work.hpp"

namespace fsig::detail {

LockedFile::LockedFile(File file, std::chrono::milliseconds wait, const std::string& busy)
    : File(std::move(file)) {
    const auto deadline = std::chrono::steady_clock::now() + wait;
    while (flock(descriptor(), LOCK_EX | LOCK_NB) != 0) {
        if (errno != EWOULDBLOCK && errno != EINTR) fail_on(path(), "lock it");
        if (std::chrono::steady_clock::now() >= deadline) throw Error(Errc::key_in_use, busy);
        report_waiting("waiting for a lock");
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
}

// A child that has only just been started may still share the lock, so closing is not enough. A
// child never unlocks, since that could release its parent's lock.
LockedFile::~LockedFile() {
    if (descriptor() >= 0 && holder_ == this_process()) flock(descriptor(), LOCK_UN);
}

}  // namespace fsig::detail
