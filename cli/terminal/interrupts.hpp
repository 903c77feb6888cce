#pragma once

#include <array>
#include <csignal>

namespace terminal {

/// Thrown to unwind, and so wipe, before the process dies of this signal.
struct Interrupted {
    int signal;
};

/// For one scope, notes SIGINT, SIGTERM, SIGHUP and SIGQUIT instead of dying of them.
class HoldInterrupts {
public:
    HoldInterrupts();
    HoldInterrupts(const HoldInterrupts&) = delete;
    HoldInterrupts& operator=(const HoldInterrupts&) = delete;
    ~HoldInterrupts();

private:
    std::array<struct sigaction, 4> before_{};
};

/// Throws `Interrupted` if a signal has been noted.
void stop_if_interrupted();

}  // namespace terminal
