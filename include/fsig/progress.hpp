#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace fsig {

struct ProgressReport {
    std::string_view stage;
    std::uint64_t done = 0;
    std::uint64_t total = 0;  ///< 0 for a random search, whose length nobody knows
};

/// Hears how a long call is going, many times a second and only on the calling thread.
/// To stop the call, throw: it wipes what it was working on and passes the exception on.
using Progress = std::function<void(const ProgressReport&)>;

}  // namespace fsig
