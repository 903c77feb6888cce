#pragma once

#include <cstdint>
#include <shared_mutex>
#include <utility>

namespace fsig::detail {

/// A number that differs between this process and any that is forked from it.
[[nodiscard]] std::uint64_t this_process();

/// A fork waits up to a second for those who hold this, so that the child gets a key which it can
/// wipe. Holding it takes the locks that the earlier fork handlers take, so its own comes last.
[[nodiscard]] std::shared_lock<std::shared_timed_mutex> hold_off_forks();

/// While this exists, a forked child does not inherit the descriptor: there its number leads to
/// nothing useful. A child that kept a lock or a socket open would go on holding it after its
/// parent had died.
class Uninherited {
public:
    explicit Uninherited(int descriptor);
    Uninherited(Uninherited&& other) noexcept
        : descriptor_(std::exchange(other.descriptor_, -1)), process_(other.process_) {}
    Uninherited& operator=(Uninherited&&) = delete;
    ~Uninherited();

private:
    int descriptor_;
    std::uint64_t process_ = this_process();
};

}  // namespace fsig::detail
