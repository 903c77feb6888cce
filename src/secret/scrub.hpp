#pragma once

namespace fsig::detail {

/// Wipes what finished calls have left on the stack below the caller and, on x86-64 and AArch64, in
/// the vector registers.
void scrub() noexcept;

/// Scrubs on leaving a scope, however it is left. Put one in the frame *above* those that handle
/// secrets: a frame cannot wipe itself.
class ScrubOnExit {
public:
    ScrubOnExit() = default;
    ScrubOnExit(const ScrubOnExit&) = delete;
    ScrubOnExit& operator=(const ScrubOnExit&) = delete;
    ~ScrubOnExit() { scrub(); }
};

}  // namespace fsig::detail
