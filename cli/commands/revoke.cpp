#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Revoke final : Command {
    static constexpr Help help{
        "revoke", "Write a signed notice that a key must not be trusted from some period on",
        R"(  fsig revoke -k alice.key -p alice.pub --from 12 -o alice.revoked
  fsig revoke -k safe.key -p alice.pub --from 2030-01-31 --successor alice2.pub -o alice.revoked

A key can revoke itself only from its current period or a later one. Its recovery key, which was
named with `fsig keygen --recovery`, can revoke it from any period.)"};

    KeyFlags key = KeyFlags::add_to(
        flags, required, "The secret key that signs: the revoked key, or its recovery key");
    Text public_key = flags.text("-p,--public-key", "FILE", "The public key to revoke", required);
    Text from = flags.text("--from", "PERIOD|TIME", "The first period not to trust", required);
    Text output = flags.text("-o,--output", "FILE", "The revocation file to write", required);
    OptionalText successor =
        flags.value("--successor", "FILE", "The public key that replaces the revoked one");
    Text comment = flags.text("--comment", "TEXT",
                              "Text to sign along with the revocation, such as the reason");
    Toggle force = flags.toggle("--force", "Replace the file if it exists");

    [[nodiscard]] Exit run() const override {
        const fsig::PublicKey revoked = fsig::read_public_key(input_path(public_key));
        const fsig::Period cutoff = cutoff_of("--from", from, revoked);
        fsig::RevokeOptions options{.comment = comment};
        if (successor)
            options.successor = fsig::read_public_key(input_path(*successor)).fingerprint();
        key.check_is_not_passphrase_file(output);
        check_destination(output, force, fsig::FileKind::revocation);

        fsig::Signer signer = key.open();
        const HoldInterrupts until_it_is_written;
        const fsig::Revocation revocation =
            showing_progress([&] { return signer.revoke(revoked, cutoff, options); });
        if (!save_or_print(output, fsig::to_text(revocation), force)) return Exit::bad_input;
        if (output != standard_stream)
            say("{}: trust {} only before {}", output, public_key,
                describe_period(revoked, cutoff));
        if (const auto& schedule = revoked.schedule();
            schedule && schedule->period_at(fsig::now()) < cutoff)
            complain(
                "warning: period {} has not begun, so anything that a thief signs before then "
                "stays trusted",
                cutoff.value);
        warn_if_memory_unlocked();
        return Exit::done;
    }
};

}  // namespace

const CommandEntry revoke_command = entry_for<Revoke>();

}  // namespace cli
