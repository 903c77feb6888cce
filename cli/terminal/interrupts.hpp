#pragma once

#include <array>
#include <csignal>

namespace terminal {

/// Thrown after a signal, so that the stack unwinds and secrets are wiped. `main` then raises the
/// signal again to end the process.
struct Interrupted {
    int signal;
};

/// While this exists, SIGINT, SIGTERM, SIGHUP and SIGQUIT are only recorded, and do not end the
/// process.
class HoldInterrupts {
public:
    HoldInterrupts();
    HoldInterrupts(const HoldInterrupts&) = delete;
    HoldInterrupts& operator=(const HoldInterrupts&) = delete;
    ~HoldInterrupts();

private:
    std::array<struct sigaction, 4> before_{};
};

/// Throws `Interrupted` if a signal has been recorded.
void stop_if_interrupted();

/// Blocks these signals and returns them, so that the caller can wait for them. It leaves out any
/// that are ignored, as under nohup.
[[nodiscard]] sigset_t block_signals(std::initializer_list<int> numbers);

}  // namespace terminal
