#include <unistd.h>

#include <iostream>

#include "commands.hpp"
#include "progress_bar.hpp"
#include "values.hpp"

namespace cli {
namespace {

fsig::Period parse_target(const std::string& key, const std::string& text, fsig::Period end) {
    if (text == "end") return end;
    const fsig::Period target{parse_number("--to", text)};
    // A number one too large must not erase the key.
    if (target >= end) {
        throw fsig::Error(fsig::Errc::out_of_range,
                          fmt::format("{}: there is no period {}: the key's last is {}", key,
                                      target.value, end.value - 1));
    }
    return target;
}

/// A move that has been asked for, of the key as it was then.
struct Move {
    fsig::Period from, to, end;
    double seconds;
};

Move plan_move(const Update& command) {
    const fsig::Signer signer = fsig::Signer::open(command.key);
    const fsig::Period end = signer.public_key().scheme()->periods().end();
    const fsig::Period to = parse_target(command.key, *command.to, end);
    return {signer.period(), to, end,
            about(command.key, [&] { return signer.secret_key().seconds_to(to); })};
}

/// A slip of the finger could use up a key or never end, so a person is asked about a long move.
/// A script is taken at its word, unless the move would take hours.
void confirm(const std::string& key, const Move& move) {
    const std::uint64_t length = move.to.value - move.from.value;
    const bool is_slow = move.seconds > 60;
    if (length <= 1 || (length <= move.end.value / 10 && !is_slow)) return;
    if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
        if (move.seconds <= fsig::max_keygen_seconds) return;
        throw fsig::Error(fsig::Errc::too_far,
                          fmt::format("{}: moving to period {} would take one core about {}", key,
                                      move.to.value, rough_duration(move.seconds)));
    }
    std::cerr << escaped(key) << ": erase periods " << move.from.value << " to "
              << move.to.value - 1 << ", of " << move.end.value << "? This cannot be undone"
              << (is_slow ? ", and takes one core about " + rough_duration(move.seconds) : "")
              << ". [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    if (std::cin.eof()) std::cerr << "\n";
    if (answer != "y" && answer != "Y" && answer != "yes") wrong_usage("{}: not moved", key);
}

/// Asks, if need be, without holding the key's lock.
fsig::Period choose_target(const Update& command) {
    const Move move = plan_move(command);
    if (!command.yes) confirm(command.key, move);
    return move.to;
}

}  // namespace

Exit Update::run() const {
    const fsig::Period target = to ? choose_target(*this) : fsig::Period{};
    fsig::Signer signer = fsig::Signer::open(key);
    const fsig::Period from = signer.period();
    const fsig::Period end = signer.public_key().scheme()->periods().end();
    if (!to) signer.check_signable(1);
    try {
        ProgressBar bar;
        signer.advance_to(to ? target : fsig::Period{from.value + 1}, bar.callback());
        if (to) stop_if_interrupted();  // a single step that is done must not be repeated
    } catch (const Interrupted&) {
        complain("{}: stopped in period {}; the same command goes on from there", key,
                 signer.period().value);
        throw;
    }

    if (signer.period() == end) {
        say("{}: used up; its secret is erased", key);
    } else {
        say("{}: {} period {} of {}", key, signer.period() == from ? "already in" : "now in",
            signer.period().value, end.value);
        warn_about_key(key, signer, allow_weak);
    }
    return Exit::done;
}

}  // namespace cli
