#include "cli/commands/all.hpp"
#include "cli/shared/log_feed.hpp"
#include "cli/shared/log_writer.hpp"

namespace cli {
namespace {

struct LogSend final : Command {
    static constexpr Help help{
        "send", "Send the lines of standard input to a log's writer, which other processes share",
        R"(  fsig log append -k audit.key audit.log --socket audit.sock &
  echo 'alice logged in' | fsig log send --socket audit.sock

The command succeeds once every line is in the log's file. Lines that a dying writer did not
acknowledge are sent again to the next one, and so may be in the log twice.)"};

    Text socket =
        flags.text("--socket", "PATH", "The socket of `fsig log append --socket`", required);
    OptionalText wait = flags.value("--wait", "DURATION",
                                    "Wait this long for a writer that is not there (default: 10s)");
    Toggle confirm = confirm_flag(flags);

    [[nodiscard]] Exit run() const override;
};

class Sender final : public LogFeed {
public:
    explicit Sender(const LogSend& command)
        : LogFeed({.whole_lines = true, .confirms = command.confirm}),
          client_(command.socket, command.wait ? parse_duration("--wait", *command.wait)
                                               : fsig::LogClient::default_wait) {}

private:
    void write(fsig::ByteView bytes, std::size_t& written) override {
        const std::uint64_t before = client_.repeated_records();
        sealing([&] { client_.send(bytes, &written); });
        if (const std::uint64_t repeated = client_.repeated_records() - before)
            complain("warning: the writer died, so {} may be in the log twice",
                     fsig::counted(repeated, "line"));
    }

    /// No input is taken before a writer has answered.
    void watch() override {
        if (!std::exchange(has_asked_, true)) sealing([&] { client_.send({}); });
    }

    /// A writer that has failed still passes the count on to the next one.
    void note_lost(std::uint64_t records) override try {
        client_.note_lost(records);
        sealing([&] { client_.send({}); });
    } catch (const fsig::Error&) {
        return;  // No writer is there to be told.
    }

    fsig::LogClient client_;
    bool has_asked_ = false;
};

Exit LogSend::run() const try {
    Sender(*this).run();
    return Exit::done;
} catch (const Interrupted&) {
    obey_pending_ctrl_c();
    throw;
}

}  // namespace

const CommandEntry log_send_command = entry_for<LogSend>();

}  // namespace cli
