#include <poll.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands/all.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/log_input.hpp"
#include "cli/shared/log_writer.hpp"

namespace cli {
namespace {

struct LogAppend final : Command {
    static constexpr Help help{
        "append", "Append standard input to LOG, and write its seals to LOG.seals",
        R"(  journalctl -f | fsig log append -k audit.key audit.log --seal-every 1s

A seal is a signature on the bytes logged since the previous seal. The command also seals at the
end of its input and on SIGTERM. SIGUSR1 makes it rotate the log, as `fsig log rotate` does.)"};

    Text log = flags.argument("LOG", "The log file", required);
    KeyFlags key =
        KeyFlags::add_to(flags, required, "A secret key that was made with `fsig keygen --log`");
    OptionalText seal_every =
        flags.value("--seal-every", "DURATION", "Seal each line within this time (default: 10s)");
    OptionalText seal_bytes = flags.value(
        "--seal-bytes", "SIZE", "Seal as soon as this much is unsealed (default: 256MiB)");
    OptionalText heartbeat = flags.value("--heartbeat", "DURATION",
                                         "Seal this often even if nothing is logged (default: 5m)");
    OptionalText rotate_bytes = flags.value(
        "--rotate-bytes", "SIZE", "Rotate the log when it reaches this size (default: never)");
    Toggle allow_weak = flags.toggle("--allow-weak", "Do not warn that the key is weak");

    [[nodiscard]] Exit run() const override;
};

/// By this signal the writer's thread tells the main thread that it has sealed, or has failed to.
constexpr int sealed_signal = SIGURG;

/// Blocks the signals that stop the command or rotate the log, and returns a descriptor from which
/// to read them. They are then handled only between two writes.
int signals_descriptor() {
    const sigset_t signals = block_signals({SIGTERM, SIGINT, SIGHUP, SIGUSR1, sealed_signal});
    const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
    if (descriptor < 0)
        throw std::system_error(errno, std::generic_category(), "cannot wait for signals");
    return descriptor;
}

void check_input_is_not(const std::string& log) {
    struct stat input {};
    struct stat output {};
    if (fstat(STDIN_FILENO, &input) == 0 && stat(log.c_str(), &output) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        wrong_usage("{}: is also the input, so appending would never end", log);
}

class Appender {
public:
    Appender(const LogAppend& command, const fsig::LogWriterOptions& options)
        : command_(command),
          signals_(signals_descriptor()),
          writer_(open_writer(command.key, command.log, options)) {}

    void run() {
        for (bool more = true; more;) {
            sealing([&] { watch_writer(); });
            std::array<pollfd, 2> sources{{{signals_, POLLIN, 0}, {STDIN_FILENO, POLLIN, 0}}};
            if (poll(sources.data(), sources.size(), -1) <= 0) continue;
            more = sources[0].revents != 0 ? obey_signal() : input_.copy_some();
        }
        sealing([&] { writer_.finish(); });
        input_.check_nothing_is_lost();
    }

private:
    void append(fsig::ByteView bytes) {
        sealing([&] { writer_.append(bytes); });
        pass_on_warning(writer_);
    }

    bool obey_signal() {
        signalfd_siginfo signal{};
        if (read(signals_, &signal, sizeof signal) < 0 || signal.ssi_signo == sealed_signal)
            return true;
        // Raise SIGINT again so that it stays pending. `sealing` then abandons the last seal if
        // that turns out to be slow.
        if (signal.ssi_signo == SIGINT) static_cast<void>(std::raise(SIGINT));
        if (signal.ssi_signo != SIGUSR1) {
            input_.close();
            return false;
        }
        // What was written before the signal was sent belongs in the old file.
        input_.copy_waiting();
        try {
            complain("note: {} is now {}", command_.log,
                     sealing([&] { return writer_.rotate(); }).string());
        } catch (const fsig::Error& error) {
            // If the writer can't go on, its next call says so.
            complain("warning: not rotated: {}", error.what());
        }
        return true;
    }

    /// Fails if a seal has failed or the key is used up, so that no input is read that could not be
    /// sealed. Warns when a tenth of the key's periods are left, and again each time that number
    /// halves.
    void watch_writer() {
        writer_.append({});
        const std::uint64_t left =
            writer_.public_key().scheme()->periods().value - writer_.period().value;
        if (left == 0) writer_.seal();  // throws, saying that the key is used up
        if (left > next_warning_) return;
        warn_about_key(command_.key.file, writer_.public_key(), writer_.period(),
                       command_.allow_weak);
        next_warning_ = std::min(left / 2, writer_.public_key().scheme()->periods().value / 10);
    }

    const LogAppend& command_;
    int signals_;
    fsig::LogWriter writer_;
    LogInput input_{[this](fsig::ByteView bytes) { append(bytes); }};
    std::uint64_t next_warning_ = ~std::uint64_t{0};
};

Exit LogAppend::run() const try {
    check_input_is_not(log);
    fsig::LogWriterOptions options;
    if (seal_every) options.seal_after = parse_duration("--seal-every", *seal_every);
    if (heartbeat) options.heartbeat = parse_duration("--heartbeat", *heartbeat);
    if (seal_bytes) options.seal_bytes = parse_size("--seal-bytes", *seal_bytes);
    if (rotate_bytes) options.rotate_bytes = parse_size("--rotate-bytes", *rotate_bytes);
    options.on_timed_seal = [](const auto& /*failure*/) { kill(getpid(), sealed_signal); };
    options.key = key.options(true);
    Appender appender(*this, options);
    options.key.passphrase.reset();
    appender.run();
    return Exit::done;
} catch (const Interrupted&) {
    sigset_t pending;
    if (sigpending(&pending) == 0 && sigismember(&pending, SIGINT) == 1) {
        complain("{}: stopped during a seal; the next `fsig log append` seals the rest", log);
        pthread_sigmask(SIG_UNBLOCK, &pending, nullptr);
    }
    throw;
}

}  // namespace

const CommandEntry log_append_command = entry_for<LogAppend>();

}  // namespace cli
