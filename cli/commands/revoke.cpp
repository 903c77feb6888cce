#include "cli/commands.hpp"
#include "cli/terminal/interrupts.hpp"

namespace cli {

Exit Revoke::run() const {
    const fsig::PublicKey revoked = fsig::read_public_key(input_path(public_key));
    const fsig::Period cutoff = cutoff_of("--from", from, revoked);
    fsig::RevokeOptions options{.comment = comment};
    if (successor) options.successor = fsig::read_public_key(input_path(*successor)).fingerprint();
    check_destination(output, force);

    fsig::Signer signer = key.open();
    const HoldInterrupts until_it_is_written;
    const fsig::Revocation revocation =
        showing_progress([&] { return signer.revoke(revoked, cutoff, options); });
    if (!save_or_print(output, fsig::to_text(revocation), force)) return Exit::bad_input;
    if (output != standard_stream)
        say("{}: trust {} only before {}", output, public_key, describe_period(revoked, cutoff));
    if (const auto& schedule = revoked.schedule();
        schedule && schedule->period_at(fsig::now()) < cutoff)
        complain(
            "warning: period {} has not begun, so all that a thief signs until then stays trusted",
            cutoff.value);
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace cli
