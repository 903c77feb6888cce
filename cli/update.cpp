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

/// A slip of the finger could use up a key, so a person is asked about a long move.
bool confirmed(const std::string& key, fsig::Period from, fsig::Period to, fsig::Period end) {
    const bool is_long =
        to > from && to.value - from.value > std::max<std::uint64_t>(1, end.value / 10);
    if (!is_long || isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) return true;
    std::cerr << escaped(key) << ": erase periods " << from.value << " to " << to.value - 1
              << ", of " << end.value << "? This cannot be undone. [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    if (std::cin.eof()) std::cerr << "\n";
    return answer == "y" || answer == "Y" || answer == "yes";
}

/// Asks, if need be, without holding the key's lock.
fsig::Period choose_target(const Update& command) {
    const auto [from, end] = [&] {
        const fsig::Signer signer = fsig::Signer::open(command.key);
        return std::pair{signer.period(), signer.public_key().scheme()->periods().end()};
    }();
    const fsig::Period target = parse_target(command.key, *command.to, end);
    if (!command.yes && !confirmed(command.key, from, target, end)) {
        wrong_usage("{}: not moved", command.key);
    }
    return target;
}

}  // namespace

Exit Update::run() const {
    const fsig::Period target = to ? choose_target(*this) : fsig::Period{};
    fsig::Signer signer = fsig::Signer::open(key);
    const fsig::Period from = signer.period();
    const fsig::Period end = signer.public_key().scheme()->periods().end();
    if (!to) {
        signer.update();
    } else {
        try {
            ProgressBar bar;
            signer.advance_to(target, bar.callback());
            stop_if_interrupted();
        } catch (const Interrupted&) {
            complain("{}: stopped in period {}; the same command goes on from there", key,
                     signer.period().value);
            throw;
        }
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
