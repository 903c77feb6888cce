#include "cli/commands/all.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/log_writer.hpp"

namespace cli {
namespace {

struct LogRotate final : Command {
    static constexpr Help help{"rotate", "Close LOG, rename it to LOG.PERIOD, and start a new LOG",
                               R"(  fsig log rotate -k audit.key audit.log)"};

    Text log = flags.argument("LOG", "The log file", required);
    KeyFlags key = KeyFlags::add_to(flags, required, "The secret key that seals this log");
    Toggle allow_weak = flags.toggle("--allow-weak", "Do not warn that the key is weak");

    [[nodiscard]] Exit run() const override try {
        // A heartbeat that is due would take a period first.
        fsig::LogWriter writer =
            open_writer(key, log, {.key = key.options(), .heartbeat = fsig::max_duration});
        say("{}: closed, and is now {}", log, sealing([&] { return writer.rotate(); }).string());
        warn_about_key(key.file, writer.public_key(), writer.period(), allow_weak);
        return Exit::done;
    } catch (const fsig::Error& error) {
        // An `exists` error would get the advice to give --force, which this command lacks.
        if (error.code() == fsig::Errc::exists)
            throw fsig::Error(fsig::Errc::storage, error.what());
        if (error.code() != fsig::Errc::key_in_use) throw;
        throw fsig::Error(
            error.code(),
            fmt::format("{}; to rotate a log that is being written, send its writer SIGUSR1",
                        error.what()));
    }
};

}  // namespace

const CommandEntry log_rotate_command = entry_for<LogRotate>();

}  // namespace cli
