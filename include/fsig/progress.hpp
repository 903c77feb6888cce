#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "fsig/export.h"

namespace fsig {

struct ProgressReport {
    std::string_view stage;
    std::uint64_t done = 0;
    std::uint64_t total = 0;  ///< 0 for a random search, whose length nobody knows
};

/// Hears how a long call is going, many times a second and only on the calling thread.
/// To stop the call, throw: it wipes what it was working on and passes the exception on.
using Progress = std::function<void(const ProgressReport&)>;

/// A measured or estimated time, to three figures and with a unit, such as "12.5 ms" or "3 days".
[[nodiscard]] FSIG_API std::string describe_seconds(double seconds);

/// While it exists, its callback hears of long work on this thread that was given no callback of
/// its own: making or moving a key, and hashing a file. Signing, revoking and sealing can all move
/// a key, and in a nested scheme one step can take minutes. If the callback stops such a call, no
/// signature is released, and the key's file is as it was.
class FSIG_API ProgressScope {
public:
    explicit ProgressScope(Progress progress);
    ProgressScope(const ProgressScope&) = delete;
    ProgressScope& operator=(const ProgressScope&) = delete;
    ~ProgressScope();

private:
    Progress progress_;
    const Progress* outer_;
};

}  // namespace fsig
