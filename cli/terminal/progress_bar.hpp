#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "cli/terminal/interrupts.hpp"
#include "fsig/progress.hpp"

namespace terminal {

/// A progress bar for a long library call. It shows progress and the time left if standard error is
/// a terminal, and turns Ctrl-C into an exception inside the call, which then cleans up after
/// itself.
class ProgressBar {
public:
    enum class CtrlC { unwinds, as_before };

    explicit ProgressBar(CtrlC ctrl_c = CtrlC::unwinds) {
        if (ctrl_c == CtrlC::unwinds) interrupts_.emplace();
    }
    ProgressBar(const ProgressBar&) = delete;
    ProgressBar& operator=(const ProgressBar&) = delete;
    ~ProgressBar();

    [[nodiscard]] fsig::Progress callback() {
        return [this](const fsig::ProgressReport& report) { hear(report); };
    }

private:
    using Clock = std::chrono::steady_clock;

    void hear(const fsig::ProgressReport& report);

    std::optional<HoldInterrupts> interrupts_;
    std::string stage_;
    Clock::time_point stage_began_;
    Clock::time_point next_draw_ = Clock::now() + std::chrono::milliseconds(200);
    bool drawn_ = false;
};

/// Shows the progress of the library's long work during `action`, which Ctrl-C then stops with
/// `Interrupted`, even after the last report.
template <class Action>
auto with_progress(Action action) {
    ProgressBar bar;
    const fsig::ProgressScope scope(bar.callback());
    if constexpr (std::is_void_v<decltype(action())>) {
        action();
        stop_if_interrupted();
    } else {
        auto result = action();
        stop_if_interrupted();
        return result;
    }
}

/// The same, but Ctrl-C ends the process at once unless a `HoldInterrupts` exists, and a finished
/// action is never thrown away.
template <class Action>
auto showing_progress(const Action& action) {
    ProgressBar bar(ProgressBar::CtrlC::as_before);
    const fsig::ProgressScope scope(bar.callback());
    return action();
}

}  // namespace terminal
