#include "cli/shared/log_feed.hpp"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <algorithm>

namespace cli {
namespace {

/// Blocks the signals that stop the command or rotate the log, and returns a descriptor from which
/// to read them. They are then handled only between two writes.
int signals_descriptor() {
    const sigset_t signals =
        block_signals({SIGTERM, SIGINT, SIGHUP, SIGUSR1, LogFeed::news_signal});
    const int descriptor = signalfd(-1, &signals, SFD_CLOEXEC);
    if (descriptor < 0)
        throw std::system_error(errno, std::generic_category(), "cannot wait for signals");
    return descriptor;
}

void confirm(std::size_t lines) {
    std::string answers;
    while (lines-- > 0) answers += "OK\n";
    print_verbatim(answers);
}

}  // namespace

LogFeed::LogFeed(Manner manner) : manner_(manner), signals_(signals_descriptor()) {}

void LogFeed::run() {
    try {
        copy_all();
        finish();
    } catch (const fsig::Error& error) {
        throw fsig::Error(error.code(), fmt::format("{}; {}", error.what(), give_up()));
    } catch (const Interrupted&) {
        complain("{}", give_up());
        throw;
    }
    input_.check_nothing_is_lost();
}

void LogFeed::copy_all() {
    watch();
    if (manner_.confirms) confirm(1);
    for (bool is_reading = !manner_.serves || isatty(STDIN_FILENO) == 0;; watch()) {
        std::array<pollfd, 2> sources{
            {{signals_, POLLIN, 0}, {is_reading ? STDIN_FILENO : -1, POLLIN, 0}}};
        // Nothing tells this thread of a failure in a client's write, so it looks.
        if (poll(sources.data(), sources.size(), manner_.serves ? 250 : -1) <= 0) continue;
        if (sources[0].revents != 0) {
            if (obey_signal()) continue;
            if (is_reading) input_.close();
            return end_input();
        }
        if (input_.copy_some()) continue;
        end_input();
        if (!manner_.serves) return;
        is_reading = false;
    }
}

/// Returns false if the command should stop.
bool LogFeed::obey_signal() {
    signalfd_siginfo signal{};
    if (read(signals_, &signal, sizeof signal) < 0 || signal.ssi_signo == news_signal) return true;
    // Raise SIGINT again so that it stays pending. `sealing` then abandons the last seal if that
    // turns out to be slow.
    if (signal.ssi_signo == SIGINT) static_cast<void>(std::raise(SIGINT));
    if (signal.ssi_signo != SIGUSR1) return false;
    // What was written before the signal was sent belongs in the old file.
    if (!manner_.serves || isatty(STDIN_FILENO) == 0) input_.copy_waiting();
    rotate();
    return true;
}

void LogFeed::take(fsig::ByteView bytes) {
    if (has_failed_) return count_as_lost(bytes);
    if (!takes_whole_lines()) return pass_on(bytes);
    // The mark keeps the rest of a long line from passing for a record of its own.
    constexpr std::string_view continued = "fsig: the line before goes on: ";
    constexpr std::size_t longest = fsig::max_sent_record_bytes - 1;
    std::string_view text = fsig::text_of(bytes);
    const auto line_ends = manner_.confirms ? std::ranges::count(text, '\n') : 0;
    try {
        if (!unfinished_.empty()) {
            const std::size_t end = std::min(text.find('\n'), text.size());
            unfinished_ += text.substr(0, end);
            text.remove_prefix(end);
            while (unfinished_.size() > longest) {
                complain("warning: a line of over {} MiB is written in pieces",
                         fsig::max_sent_record_bytes >> 20);
                const std::string piece = unfinished_.substr(0, longest);
                unfinished_.replace(0, longest, continued);
                pass_on(fsig::bytes_of(piece));
            }
            if (text.empty()) return;
            text.remove_prefix(1);
            pass_on(fsig::bytes_of(std::exchange(unfinished_, {}) + '\n'));
        }
    } catch (...) {
        unfinished_ += text;
        throw;
    }
    const std::size_t whole = text.rfind('\n') + 1;
    unfinished_ = text.substr(whole);
    pass_on(fsig::bytes_of(text.substr(0, whole)));
    confirm(static_cast<std::size_t>(line_ends));
}

void LogFeed::pass_on(fsig::ByteView bytes) {
    std::size_t written = 0;
    try {
        if (!bytes.empty()) write(bytes, written);
    } catch (...) {
        count_as_lost(bytes.subspan(written));
        throw;
    }
}

void LogFeed::end_input() {
    pass_on(fsig::bytes_of(std::exchange(unfinished_, {})));
}

void LogFeed::count_as_lost(fsig::ByteView bytes) {
    lost_bytes_ += bytes.size();
    lost_line_ends_ += static_cast<std::uint64_t>(std::ranges::count(bytes, '\n'));
    if (!bytes.empty()) lost_ends_mid_line_ = bytes.back() != '\n';
}

/// Stops taking input, and returns what to tell the user about it.
std::string LogFeed::give_up() {
    if (manner_.confirms) return "what was not confirmed has to be sent again";
    has_failed_ = true;
    count_as_lost(fsig::bytes_of(unfinished_));
    if (!manner_.serves || isatty(STDIN_FILENO) == 0) input_.abandon();
    if (lost_bytes_ == 0) return "all the input that was taken is in the log";
    const std::uint64_t records = lost_line_ends_ + (lost_ends_mid_line_ ? 1 : 0);
    note_lost(records);
    return fmt::format("{} of input, in {}, had been taken and {} not written",
                       fsig::counted(lost_bytes_, "byte"), fsig::counted(records, "line"),
                       lost_bytes_ == 1 ? "was" : "were");
}

}  // namespace cli
