#pragma once

#include <csignal>

#include "cli/shared/key_flags.hpp"

namespace cli {

/// Runs an action that may seal the log. A seal moves the key, which in a nested scheme can take
/// minutes, so this shows a progress bar. Ctrl-C abandons a slow seal, and the next writer then
/// seals those records.
template <class Action>
auto sealing(Action action) {
    using Clock = std::chrono::steady_clock;
    ProgressBar bar(ProgressBar::CtrlC::as_before);
    const fsig::ProgressScope scope(
        [show = bar.callback(), began = Clock::now()](const auto& report) {
            show(report);
            sigset_t pending;
            if (Clock::now() - began < std::chrono::milliseconds(500) ||
                sigpending(&pending) != 0 || sigismember(&pending, SIGINT) != 1)
                return;
            throw Interrupted{SIGINT};
        });
    return action();
}

/// Lets a Ctrl-C that has been held back end the process.
inline void obey_pending_ctrl_c() {
    sigset_t ctrl_c;
    sigemptyset(&ctrl_c);
    sigaddset(&ctrl_c, SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &ctrl_c, nullptr);
}

inline void pass_on_warning(fsig::LogWriter& writer) {
    if (const auto warning = writer.take_warning()) complain("warning: {}", *warning);
}

/// Opens the log, and says so if it had to recover unsealed bytes or give up a rotation.
[[nodiscard]] inline fsig::LogWriter open_writer(const KeyFlags& key, const std::string& log,
                                                 const fsig::LogWriterOptions& options) {
    fsig::LogWriter writer = sealing([&] { return fsig::LogWriter::open(key.file, log, options); });
    if (writer.recovered_bytes() != 0)
        complain("note: {} had {} unsealed bytes, which are now sealed as recovered", log,
                 writer.recovered_bytes());
    pass_on_warning(writer);
    return writer;
}

}  // namespace cli
