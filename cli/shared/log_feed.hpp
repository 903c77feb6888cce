#pragma once

#include <csignal>

#include "cli/shared/command.hpp"
#include "cli/shared/log_input.hpp"

namespace cli {

[[nodiscard]] inline Toggle confirm_flag(FlagSet& flags) {
    return flags.toggle(
        "--confirm",
        "Print OK when ready and for each line written, for rsyslog's confirmMessages");
}

/// Copies standard input to a log, until it ends or a signal stops the command. If it has to stop
/// for another reason, it says how much input is lost.
class LogFeed {
public:
    /// Another thread sends this signal to have `watch` called.
    static constexpr int news_signal = SIGURG;

    struct Manner {
        /// Each write is of whole lines, since other processes write to the log too.
        bool whole_lines = false;
        /// It answers each line on standard output. That implies `whole_lines`.
        bool confirms = false;
        /// It goes on after the end of the input, and does not read a terminal.
        bool serves = false;
    };

    /// Blocks the signals that it handles, so make it before any thread.
    explicit LogFeed(Manner manner);
    LogFeed(const LogFeed&) = delete;
    LogFeed& operator=(const LogFeed&) = delete;
    virtual ~LogFeed() = default;

    void run();

protected:
    [[nodiscard]] bool takes_whole_lines() const { return manner_.whole_lines || manner_.confirms; }

private:
    /// Even if it fails, it sets `written` to the number of the bytes that are in the log.
    virtual void write(fsig::ByteView bytes, std::size_t& written) = 0;
    /// Is called before each wait for input. It fails if no more can be written.
    virtual void watch() = 0;
    virtual void rotate() {}
    virtual void finish() {}
    virtual void note_lost(std::uint64_t /*records*/) {}

    void copy_all();
    [[nodiscard]] bool obey_signal();
    void take(fsig::ByteView bytes);
    void pass_on(fsig::ByteView bytes);
    void end_input();
    void count_as_lost(fsig::ByteView bytes);
    [[nodiscard]] std::string give_up();

    Manner manner_;
    int signals_;
    LogInput input_{[this](fsig::ByteView bytes) { take(bytes); }};
    std::string unfinished_;  // the start of a line whose end has not come
    bool has_failed_ = false;
    std::uint64_t lost_bytes_ = 0, lost_line_ends_ = 0;
    bool lost_ends_mid_line_ = false;
};

}  // namespace cli
