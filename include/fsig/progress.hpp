#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include "fsig/export.h"

/// Lets a program follow the progress of a long call, and stop the call.
namespace fsig {

/// Says that `done` out of `total` units of the current stage are finished.
struct ProgressReport {
    std::string_view stage;  ///< what the call is doing, such as "moving the key"
    std::uint64_t done = 0;
    std::uint64_t total = 0;  ///< 0 if the total is unknown, as in a random search
};

/// A callback that receives a long call's progress. It is called many times a second, and only on
/// the thread that made the call. To stop the call, throw from the callback. The call then wipes
/// what it was working on, and lets your exception through.
using Progress = std::function<void(const ProgressReport&)>;

/// Gives the progress of every long call on this thread to a callback, for as long as this object
/// exists. Such calls are setups and audits, making and moving keys, hashing files, and verifying
/// logs. The callback also hears, with a `total` of 0, of a wait for a key's lock or for an agent's
/// answer, and of a signal that interrupts a wait for a pipe.
///
/// Signing, revoking and sealing a log can all move a key, and in a nested scheme a move by one
/// period can take minutes. If the callback stops such a call, no signature is released, and the
/// key's file is unchanged. The callback may itself call fsig, and hears nothing of those calls.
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
