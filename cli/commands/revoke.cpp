#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Revoke final : Command {
    KeyFlags key;
    std::string public_key;
    std::string from;
    std::string output;
    std::optional<std::string> successor;
    std::string comment;
    bool force = false;

    [[nodiscard]] Help help() const override {
        return {"revoke",
                "Write a signed notice that a key must not be trusted from some period on",
                R"(  fsig revoke -k alice.key -p alice.pub --from 12 -o alice.revoked
  fsig revoke -k safe.key -p alice.pub --from 2030-01-31 --successor alice2.pub -o alice.revoked

A key can revoke itself only from its current period or a later one. Its recovery key, which was
named with `fsig keygen --recovery`, can revoke it from any period.)"};
    }

    void add_flags(FlagSet& flags) override {
        key.add_to(flags, "The secret key that signs: the revoked key, or its recovery key")
            .required();
        flags.value("-p,--public-key", "FILE", public_key, "The public key to revoke").required();
        flags.value("--from", "PERIOD|TIME", from, "The first period not to trust").required();
        flags.value("-o,--output", "FILE", output, "The revocation file to write").required();
        flags.value("--successor", "FILE", successor,
                    "The public key that replaces the revoked one");
        flags.value("--comment", "TEXT", comment,
                    "Text to sign along with the revocation, such as the reason");
        flags.toggle("--force", force, "Replace the file if it exists");
    }

    [[nodiscard]] Exit run() const override;
};

Exit Revoke::run() const {
    const fsig::PublicKey revoked = fsig::read_public_key(input_path(public_key));
    const fsig::Period cutoff = cutoff_of("--from", from, revoked);
    fsig::RevokeOptions options{.comment = comment};
    if (successor) options.successor = fsig::read_public_key(input_path(*successor)).fingerprint();
    key.check_is_not_passphrase_file(output);
    check_destination(output, force, fsig::FileKind::revocation);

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
            "warning: period {} has not begun, so anything that a thief signs before then stays "
            "trusted",
            cutoff.value);
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace

std::unique_ptr<Command> make_revoke() {
    return std::make_unique<Revoke>();
}

}  // namespace cli
