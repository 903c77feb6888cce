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

/// Calls `action` with a progress bar's callback. A Ctrl-C after the last progress report still
/// throws `Interrupted`.
template <class Action>
auto with_progress(Action action) {
    ProgressBar bar;
    auto result = action(bar.callback());
    stop_if_interrupted();
    return result;
}

/// Shows the progress of whatever long work the library does by itself during `action`. If a
/// `HoldInterrupts` exists, Ctrl-C stops that work with an exception.
template <class Action>
auto showing_progress(Action action) {
    ProgressBar bar(ProgressBar::CtrlC::as_before);
    const fsig::ProgressScope scope(bar.callback());
    return action();
}

}  // namespace terminal
