#include "src/os/process.hpp"

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <atomic>

#include "fsig/runtime.hpp"

namespace fsig {

// Combines the process id with a count of forks. Neither is enough alone: an id can be reused, and
// a raw clone(2) runs no fork handler.
std::uint64_t detail::this_process() {
    static std::atomic<std::uint64_t> forks{0};
    [[maybe_unused]] static const int registered =
        pthread_atfork(nullptr, nullptr, [] { ++forks; });
    return forks << 32 | static_cast<std::uint32_t>(getpid());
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
