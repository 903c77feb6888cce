#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "cli/commands/all.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/log_feed.hpp"
#include "cli/shared/log_writer.hpp"

namespace cli {
namespace {

struct LogAppend final : Command {
    static constexpr Help help{
        "append", "Append standard input to LOG, and write its seals to LOG.seals",
        R"(  journalctl -f | fsig log append -k audit.key audit.log --seal-every 1s
  fsig log append -k audit.key audit.log --socket audit.sock

A seal is a signature on the bytes logged since the previous seal. The command also seals at the
end of its input and on SIGTERM. SIGUSR1 makes it rotate the log, as `fsig log rotate` does. It
goes on if another program, such as logrotate, renames or truncates LOG.)"};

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
    OptionalText socket = flags.value(
        "--socket", "PATH", "Also take records from `fsig log send` there, and run until stopped");
    Toggle confirm = confirm_flag(flags);
    Toggle allow_weak = flags.toggle("--allow-weak", "Do not warn that the key is weak");

    [[nodiscard]] Exit run() const override;
};

void check_input_is_not(const std::string& log) {
    struct stat input {};
    struct stat output {};
    if (fstat(STDIN_FILENO, &input) == 0 && stat(log.c_str(), &output) == 0 &&
        input.st_dev == output.st_dev && input.st_ino == output.st_ino)
        wrong_usage("{}: is also the input, so appending would never end", log);
}

class Appender final : public LogFeed {
public:
    Appender(const LogAppend& command, const fsig::LogWriterOptions& options)
        : LogFeed({.whole_lines = command.socket.has_value(),
                   .confirms = command.confirm,
                   .serves = command.socket.has_value()}),
          command_(command),
          writer_(open_writer(command.key, command.log, options)) {
        if (command.socket) writer_.listen(*command.socket);
    }

private:
    void write(fsig::ByteView bytes, std::size_t& written) override {
        sealing([&] {
            takes_whole_lines() ? writer_.append_records(bytes, &written)
                                : writer_.append(bytes, &written);
        });
        pass_on_warning(writer_);
    }

    void rotate() override try {
        complain("note: {} is now {}", command_.log,
                 sealing([&] { return writer_.rotate(); }).string());
    } catch (const fsig::Error& error) {
        // If the writer can't go on, its next call says so.
        complain("warning: not rotated: {}", error.what());
    }

    void finish() override {
        sealing([&] { writer_.finish(); });
    }

    void note_lost(std::uint64_t records) override try {
        writer_.note_lost(records);
        writer_.finish();
    } catch (const fsig::Error&) {
        return;  // It has failed already, and that is the error to report.
    }

    void watch() override {
        sealing([&] { watch_writer(); });
        pass_on_warning(writer_);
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
    fsig::LogWriter writer_;
    std::uint64_t next_warning_ = ~std::uint64_t{0};
};

Exit LogAppend::run() const try {
    check_input_is_not(log);
    fsig::LogWriterOptions options;
    if (seal_every) options.seal_after = parse_duration("--seal-every", *seal_every);
    if (heartbeat) options.heartbeat = parse_duration("--heartbeat", *heartbeat);
    if (seal_bytes) options.seal_bytes = parse_size("--seal-bytes", *seal_bytes);
    if (rotate_bytes) options.rotate_bytes = parse_size("--rotate-bytes", *rotate_bytes);
    options.on_timed_seal = [](const auto& /*failure*/) { kill(getpid(), LogFeed::news_signal); };
    options.key = key.options(true);
    Appender appender(*this, options);
    options.key.passphrase.reset();
    appender.run();
    return Exit::done;
} catch (const Interrupted&) {
    complain("{}: stopped during a seal; the next `fsig log append` seals the rest", log);
    obey_pending_ctrl_c();
    throw;
}

}  // namespace

const CommandEntry log_append_command = entry_for<LogAppend>();

}  // namespace cli
