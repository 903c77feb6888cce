#include <unistd.h>

#include <iostream>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/key_moves.hpp"

namespace cli {
namespace {

struct Update final : Command {
    KeyFlags key;
    std::optional<std::string> to;
    bool manual = false;
    bool automatic = false;
    bool yes = false;
    bool json = false;
    bool allow_weak = false;

    [[nodiscard]] Help help() const override {
        return {"update", "Move a key to a later period, erasing the earlier ones for good",
                R"(  fsig update -k alice.key                to the next period, or the clock's
  fsig update -k alice.key --to 2030-01-31T12:00Z
  fsig update -k alice.key --to 1000
  fsig update -k alice.key --to end       erases the secret
  fsig update -k alice.key --manual       stays in its period, and stops moving when it signs)"};
    }

    void add_flags(FlagSet& flags) override {
        key.add_to(flags).required();
        const DeclaredFlag target =
            flags.value("--to", "PERIOD|TIME|end", to,
                        "The period to move to (default: the next, or the clock's current one)");
        const DeclaredFlag by_hand = flags.toggle(
            "--manual", manual, "Instead of moving the key, make it move only on `fsig update`");
        by_hand.excludes({target});
        flags
            .toggle("--automatic", automatic,
                    "Instead of moving the key, make it move each time that it signs")
            .excludes({target, by_hand});
        flags.toggle("--yes", yes,
                     "Allow moves of over 30 days, a tenth of all periods, or a minute's work");
        flags.toggle("--json", json, "Print the result as JSON");
        flags.toggle("--allow-weak", allow_weak, "Do not warn that the key is weak");
    }

    [[nodiscard]] Exit run() const override;
};

fsig::Period parse_target(const std::string& key, const std::string& text,
                          const fsig::PublicKey& public_key) {
    const fsig::Period end = public_key.scheme()->periods().end();
    if (text == "end") return end;
    const fsig::Moment moment = parse_moment("--to", text);
    const fsig::Period target =
        fsig::with_context(key, [&] { return public_key.period_of(moment); });
    // A number one too large must not erase the key.
    if (target >= end) {
        throw fsig::Error(fsig::Errc::out_of_range,
                          fmt::format("{}: there is no period {}: the key's last is {}", key,
                                      target.value, end.value - 1));
    }
    return target;
}

/// A requested move of the key. `from` is the key's period when the move was planned.
struct Move {
    fsig::Period from, to, end;
    double seconds;
    std::string out_of;  // the key's periods, in words
};

Move plan_move(const Update& command, const fsig::Signer& signer) {
    const std::string& file = command.key.file;
    const fsig::Period end = signer.public_key().scheme()->periods().end();
    const fsig::Period to = parse_target(file, *command.to, signer.public_key());
    const std::string out_of = out_of_periods(signer.public_key());
    if (to == end) return {signer.period(), to, end, 0, out_of};
    const fsig::SecretKey& secret = signer.secret_key();
    // A time that was typed can be as wrong as the clock, so it gets the same check.
    if (signer.public_key().schedule() && !command.yes) signer.check_near(to);
    return {signer.period(), to, end,
            fsig::with_context(file, [&] { return secret.seconds_to(to); }), out_of};
}

/// A typing mistake could use up a key or start a move that never ends, so at a terminal a long
/// move must be confirmed. A script is not asked, and its move goes ahead unless the move would
/// take hours.
void confirm(const std::string& key, const Move& move) {
    const std::uint64_t length = move.to.value - move.from.value;
    const bool is_slow = move.seconds > 60;
    if (length <= 1 || (length <= move.end.value / 10 && !is_slow)) return;
    if (isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0) {
        if (move.seconds <= fsig::max_keygen_seconds) return;
        throw fsig::Error(fsig::Errc::too_far,
                          fmt::format("{}: moving to period {} would take one core about {}", key,
                                      move.to.value, fsig::describe_seconds(move.seconds)));
    }
    const std::string periods =
        move.to == move.end
            ? fmt::format("every period from {} on", move.from.value)
            : fmt::format("periods {} to {}{}", move.from.value, move.to.value - 1, move.out_of);
    std::cerr << escaped(key) << ": erase " << periods << "? This cannot be undone"
              << (is_slow ? ", and takes one core about " + fsig::describe_seconds(move.seconds)
                          : "")
              << ". [y/N] ";
    std::string answer;
    std::getline(std::cin, answer);
    if (std::cin.eof()) std::cerr << "\n";
    if (answer != "y" && answer != "Y" && answer != "yes") wrong_usage("{}: not moved", key);
}

fsig::Period default_target(const std::string& file, const fsig::Signer& signer, bool confirmed) {
    // Unlike the signer's own check, this lets an old copy move.
    const fsig::SecretKey& secret = signer.secret_key();
    fsig::with_context(file, [&] { secret.check_signable(1); });
    return signer.public_key().schedule() ? clock_target(signer, confirmed)
                                          : fsig::Period{signer.period().value + 1};
}

Exit Update::run() const {
    const fsig::SignerOptions options = key.options();
    Move move{};
    if (to) {
        // The key is closed again before the question, so that it is not locked while the user
        // decides.
        move = plan_move(*this, fsig::Signer::open(key.file, options));
        if (!yes) confirm(key.file, move);
    }
    fsig::Signer signer = fsig::Signer::open(key.file, options);
    const fsig::PublicKey& public_key = signer.public_key();
    const fsig::Period from = signer.period();
    if (manual || automatic) {
        signer.set_manual(manual);
    } else {
        move_key(key.file, signer, to ? move.to : default_target(key.file, signer, yes));
    }

    const fsig::Period period = signer.period();
    const fsig::Period end = public_key.scheme()->periods().end();
    if (json) {
        Json fields{{"file", key.file}, {"previous_period", from.value}, {"period", period.value}};
        fields.update(period_bounds(public_key, period));
        fields.update({{"periods", end.value},
                       {"periods_left", end.value - period.value},
                       {"manual", signer.manual()},
                       {"fingerprint", fsig::to_hex(public_key.fingerprint())}});
        print_json(fields);
    } else if (period == end) {
        say("{}: used up; its secret is erased", key.file);
    } else if (manual || automatic) {
        say("{}: still in {}; it now moves {}", key.file, describe_period(public_key, period),
            manual                  ? "only on `fsig update`"
            : public_key.schedule() ? "with the clock"
                                    : "each time that it signs");
    } else {
        say("{}: {} {}{}", key.file, period == from ? "already in" : "now in",
            describe_period(public_key, period), out_of_periods(public_key));
    }
    if (period == end) return Exit::done;
    if (const auto& schedule = public_key.schedule();
        schedule && schedule->period_at(fsig::now()) < period)
        complain("warning: {} is ahead of the clock, and will not sign until its period starts",
                 key.file);
    warn_about_key(key.file, public_key, period, allow_weak);
    return Exit::done;
}

}  // namespace

std::unique_ptr<Command> make_update() {
    return std::make_unique<Update>();
}

}  // namespace cli
