#include "cli/terminal/interrupts.hpp"

namespace terminal {
namespace {

constexpr std::array held{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
volatile std::sig_atomic_t noted = 0;

}  // namespace

HoldInterrupts::HoldInterrupts() {
    struct sigaction note {};
    note.sa_handler = [](int signal) { noted = signal; };
    note.sa_flags = SA_RESTART;
    for (std::size_t i = 0; i < held.size(); ++i) {
        sigaction(held[i], nullptr, &before_[i]);
        if (before_[i].sa_handler != SIG_IGN) sigaction(held[i], &note, nullptr);  // as under nohup
    }
}

HoldInterrupts::~HoldInterrupts() {
    for (std::size_t i = 0; i < held.size(); ++i) sigaction(held[i], &before_[i], nullptr);
}

void stop_if_interrupted() {
    if (noted != 0) throw Interrupted{noted};
}

sigset_t block_signals(std::initializer_list<int> numbers) {
    sigset_t signals;
    sigemptyset(&signals);
    for (const int number : numbers) {
        struct sigaction action {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN) sigaddset(&signals, number);
    }
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    return signals;
}

}  // namespace terminal
