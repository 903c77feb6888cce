#include "cli/terminal/prompt.hpp"

#include <fcntl.h>
#include <poll.h>
#include <termios.h>
#include <unistd.h>

#include <cerrno>

#include "cli/terminal/interrupts.hpp"
#include "cli/terminal/key_arguments.hpp"
#include "cli/terminal/report.hpp"

namespace terminal {
namespace {

/// The terminal, with its echo off for the life of this object.
class QuietTerminal {
public:
    /// Standard input may carry data, so a terminal on standard error is enough. If neither is a
    /// terminal, nobody is there to answer.
    explicit QuietTerminal(bool through_pipes) {
        const bool on_input = isatty(STDIN_FILENO) != 0;
        if (!through_pipes && !on_input && isatty(STDERR_FILENO) == 0) return;
        descriptor_ = open("/dev/tty", O_RDWR | O_CLOEXEC);
        if (descriptor_ < 0) descriptor_ = dup(on_input ? STDIN_FILENO : STDERR_FILENO);
        if (tcgetattr(descriptor_, &before_) != 0) return;
        termios quiet = before_;
        quiet.c_lflag = (quiet.c_lflag & ~tcflag_t{ECHO}) | ICANON;
        quiet.c_cc[VSUSP] = _POSIX_VDISABLE;  // A shell would turn the echo back on.
        ready_ = tcsetattr(descriptor_, TCSANOW, &quiet) == 0;
    }
    QuietTerminal(const QuietTerminal&) = delete;
    QuietTerminal& operator=(const QuietTerminal&) = delete;
    ~QuietTerminal() {
        if (ready_) tcsetattr(descriptor_, TCSANOW, &before_);
        if (ready_) show("\n");
        if (descriptor_ >= 0) close(descriptor_);
    }

    [[nodiscard]] bool ready() const { return ready_; }

    void show(std::string_view text) const {
        [[maybe_unused]] const ssize_t written = write(descriptor_, text.data(), text.size());
    }

    /// Reads the whole line, however long, so that no part of it is left for the shell to run.
    [[nodiscard]] fsig::SecretBuffer read_line() const {
        fsig::SecretBuffer line;
        for (std::size_t size = 0;;) {
            stop_if_interrupted();
            pollfd waiting{descriptor_, POLLIN, 0};
            if (poll(&waiting, 1, 200) <= 0) continue;
            line.resize(size + 1);
            const ssize_t count = read(descriptor_, line.data() + size, 1);
            if (count < 0 && errno == EINTR) continue;
            if (count <= 0) wrong_usage("no passphrase was given");
            if (line.data()[size] == '\n') {
                line.resize(size);
                return line;
            }
            ++size;
        }
    }

private:
    HoldInterrupts until_the_echo_is_back_;
    int descriptor_ = -1;
    termios before_{};
    bool ready_ = false;
};

}  // namespace

std::optional<fsig::Passphrase> ask_passphrase(const std::string& question, bool through_pipes) {
    const QuietTerminal terminal(through_pipes);
    if (!terminal.ready()) return std::nullopt;
    terminal.show(escaped(screened(question)) + ": ");
    return fsig::Passphrase(terminal.read_line().view());
}

}  // namespace terminal
