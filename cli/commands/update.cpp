#include <unistd.h>

#include <iostream>

#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Update final : Command {
    static constexpr Help help{
        "update", "Move a key to a later period, erasing the earlier ones for good",
        R"(  fsig update -k alice.key                to the next period, or the clock's
  fsig update -k alice.key --to 2030-01-31T12:00Z
  fsig update -k alice.key --to 1000
  fsig update -k alice.key --to end       erases the secret
  fsig update -k alice.key --manual       stays in its period, and stops moving when it signs)"};

    KeyFlags key = KeyFlags::add_to(flags, required);
    OptionalText to =
        flags.value("--to", "PERIOD|TIME|end",
                    "The period to move to (default: the next, or the clock's current one)");
    Toggle manual =
        flags.toggle("--manual", "Instead of moving the key, make it move only on `fsig update`",
                     {.excludes = {"--to"}});
    Toggle automatic = flags.toggle(
        "--automatic", "Instead of moving the key, make it move each time that it signs",
        {.excludes = {"--to", "--manual"}});
    Toggle yes =
        flags.toggle("--yes", "Make a long move that would otherwise be refused or asked about");
    Toggle json = flags.json();
    Toggle allow_weak = flags.toggle("--allow-weak", "Do not warn that the key is weak");

    [[nodiscard]] Exit run() const override;
};

/// Returns nothing for the end of the key's life.
std::optional<fsig::Period> target_of(const Update& command, const fsig::PublicKey& key) {
    if (command.to == "end") return std::nullopt;
    const fsig::Moment moment = parse_moment("--to", command.to.value());
    return fsig::with_context(command.key.file, [&] { return key.period_of(moment); });
}

/// What to ask before a move that the library would make unasked, but that a typing mistake could
/// have caused. Returns nothing for a short move, or one that will be refused anyway.
std::optional<std::string> question_for(const Update& command, const fsig::Signer& signer) {
    const fsig::PublicKey& key = signer.public_key();
    const fsig::Period end = key.scheme()->periods().end();
    const auto to = target_of(command, key);
    if (to && (*to >= end || key.schedule())) return std::nullopt;
    try {
        signer.check_near(to.value_or(end));
        return std::nullopt;
    } catch (const fsig::Error& error) {
        if (error.code() != fsig::Errc::too_far) throw;
    }
    const std::uint64_t from = signer.period().value;
    const double seconds = to ? signer.secret_key().seconds_to(*to) : 0;
    return fmt::format(
        "{}: erase {}? This cannot be undone{}. [y/N] ", escaped(command.key.file),
        to ? fmt::format("periods {} to {}{}", from, to->value - 1, out_of_periods(key))
           : fmt::format("every period from {} on", from),
        seconds > 60 ? ", and takes one core about " + fsig::describe_seconds(seconds) : "");
}

/// At a terminal, asks about a long move. The key is not locked while the user decides.
fsig::Confirmed confirmation(const Update& command, const fsig::SignerOptions& options) {
    if (command.yes || !command.to || isatty(STDIN_FILENO) == 0 || isatty(STDERR_FILENO) == 0)
        return fsig::Confirmed{command.yes};
    const auto question = question_for(command, fsig::Signer::open(command.key.file, options));
    if (!question) return fsig::Confirmed::no;
    std::cerr << *question;
    std::string answer;
    std::getline(std::cin, answer);
    if (std::cin.eof()) std::cerr << "\n";
    if (answer != "y" && answer != "Y" && answer != "yes")
        wrong_usage("{}: not moved", command.key.file);
    return fsig::Confirmed::yes;
}

Exit Update::run() const {
    const fsig::SignerOptions options = key.options();
    const fsig::Confirmed confirmed = confirmation(*this, options);
    fsig::Signer signer = fsig::Signer::open(key.file, options);
    const fsig::PublicKey& public_key = signer.public_key();
    const fsig::Period from = signer.period();
    if (manual || automatic) {
        signer.set_manual(manual);
    } else if (!to) {
        move_key(key.file, signer, [&] { signer.update(confirmed); });
    } else if (const auto target = target_of(*this, public_key)) {
        move_key(key.file, signer, [&] { signer.advance_to(*target, confirmed); });
    } else {
        signer.erase();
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

const CommandEntry update_command = entry_for<Update>();

}  // namespace cli
