#pragma once

#include <chrono>

#include "src/os/file.hpp"
#include "src/os/process.hpp"

namespace fsig::detail {

/// An open file with an exclusive lock: no other `LockedFile`, in any process, holds the same file.
/// A forked child has neither the lock nor the file.
class LockedFile : public File {
public:
    /// Errors: `key_in_use`, with the message `busy`, if it is not free within `wait`.
    LockedFile(File file, std::chrono::milliseconds wait, const std::string& busy);
    LockedFile(LockedFile&&) noexcept = default;
    ~LockedFile();

private:
    std::uint64_t holder_ = this_process();
    Uninherited uninherited_{descriptor()};
};

}  // namespace fsig::detail
