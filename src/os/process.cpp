#include "src/os/process.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <set>

#include "fsig/runtime.hpp"

namespace fsig {

namespace {

struct UninheritedDescriptors {
    std::mutex mutex;
    std::set<int> numbers;

    /// It is never destroyed, since threads may outlive `main`.
    static UninheritedDescriptors& all() {
        static auto* const instance = [] {
            pthread_atfork([] { all().mutex.lock(); }, [] { all().mutex.unlock(); },
                           [] { all().drop_in_child(); });
            return new UninheritedDescriptors;
        }();
        return *instance;
    }

    /// Each number stays in use, because the object that owns it may still close it.
    void drop_in_child() {
        if (const int nothing = numbers.empty() ? -1 : open("/", O_PATH); nothing >= 0) {
            for (const int number : numbers) dup3(nothing, number, O_CLOEXEC);
            close(nothing);
        }
        numbers.clear();
        mutex.unlock();
    }
};

}  // namespace

detail::Uninherited::Uninherited(int descriptor) : descriptor_(descriptor) {
    auto& all = UninheritedDescriptors::all();
    const std::scoped_lock lock(all.mutex);
    all.numbers.insert(descriptor);
}

detail::Uninherited::~Uninherited() {
    if (descriptor_ < 0 || process_ != this_process()) return;
    auto& all = UninheritedDescriptors::all();
    const std::scoped_lock lock(all.mutex);
    all.numbers.erase(descriptor_);
}

// Combines the process id with a count of forks. Neither is enough alone: an id can be reused, and
// a raw clone(2) runs no fork handler.
std::uint64_t detail::this_process() {
    static std::atomic<std::uint64_t> forks{0};
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks << 32 | static_cast<std::uint32_t>(getpid());
}

std::shared_lock<std::shared_timed_mutex> detail::hold_off_forks() {
    static auto* const mutex = new std::shared_timed_mutex;
    thread_local bool is_locked = false;
    [[maybe_unused]] static const int registered =
        pthread_atfork([] { is_locked = mutex->try_lock_for(std::chrono::seconds(1)); },
                       [] {
                           if (is_locked) mutex->unlock();
                       },
                       [] { std::construct_at(mutex); });
    return std::shared_lock(*mutex);
}

std::string_view version() noexcept {
    return FSIG_VERSION;
}

bool forbid_core_dumps() noexcept {
    // The limit alone does not stop a dump that is piped to a program.
    const rlimit none{0, 0};
    const bool limited = setrlimit(RLIMIT_CORE, &none) == 0;
    return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && limited;
}

}  // namespace fsig
