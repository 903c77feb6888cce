#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Import final : Command {
    static constexpr Help help{
        "import", "Make NAME.key and NAME.pub from cardano-cli's KES key files",
        R"(  fsig import --skey kes.skey --vkey kes.vkey -o pool --no-passphrase --erase-source
  fsig import --vkey kes.vkey -o pool      writes only pool.pub

KES keys are Cardano's key-evolving signature keys.)"};

    Text name = flags.text("-o,--output", "NAME", "Write NAME.key and NAME.pub", required);
    OptionalText signing_key =
        flags.value("--skey", "FILE", "Cardano's signing key file, which may be in any period");
    OptionalText verification_key =
        flags.value("--vkey", "FILE", "Cardano's verification key file");
    Toggle compact = flags.toggle("--compact", "Use the scheme kes-compact instead of kes-sum");
    Toggle erase_source = flags.toggle(
        "--erase-source", "Overwrite and remove the --skey file once the new key is saved");
    ProtectionFlags protection{flags};
    Toggle force =
        flags.toggle("--force", "Replace the files if they exist, destroying the old key");

    [[nodiscard]] Exit run() const override {
        if (!signing_key && !verification_key) wrong_usage("give --skey, --vkey or both");
        if (erase_source && !signing_key)
            wrong_usage("--erase-source needs --skey, the file to erase");
        const auto [secret_file, public_file] = key_files(name);
        const auto form = compact ? fsig::cardano::Form::compact : fsig::cardano::Form::sum;
        std::optional<fsig::SecretKey> secret;
        std::optional<fsig::PublicKey> key;
        if (signing_key)
            secret = showing_progress(
                [&] { return fsig::cardano::read_signing_key(*signing_key, form); });
        if (verification_key) key = fsig::cardano::read_verification_key(*verification_key, form);

        if (!secret) {
            fsig::write_file(public_file, fsig::to_text(*key), overwrite_if(force));
            announce_public_key(public_file, *key);
            return Exit::done;
        }
        if (key && (key->raw() != secret->public_key() ||
                    key->scheme()->name() != secret->scheme()->name())) {
            wrong_usage("{}: is not the verification key of {}", *verification_key, *signing_key);
        }
        fsig::check_key_outputs(secret_file, public_file, overwrite_if(force), protection.ratchet);
        if (erase_source) {
            fsig::cardano::check_erasable(*signing_key);
            for (const std::string& output : {secret_file, public_file}) {
                if (std::error_code ignored;
                    std::filesystem::equivalent(output, *signing_key, ignored))
                    wrong_usage("{}: cannot be both the file to erase and a new file", output);
            }
        }
        key = fsig::write_key_files(secret_file, public_file, *secret, std::nullopt,
                                    overwrite_if(force),
                                    {.passphrase = protection.passphrase.choose(secret_file),
                                     .ratchet = protection.ratchet,
                                     .manual = protection.manual,
                                     .no_ratchet = protection.no_ratchet,
                                     .warn = print_warning});
        announce_keys(name, *key, secret->period());
        warn_if_memory_unlocked();
        if (erase_source) {
            fsig::with_context("the key was imported, but its source is not erased",
                               [&] { fsig::cardano::erase_signing_key(*signing_key, *secret); });
            say("{}: overwritten and removed", *signing_key);
        } else {
            complain(
                "warning: {} can still sign for period {} and every later one, even after {} is "
                "updated; erase it, as --erase-source does",
                *signing_key, secret->period().value, secret_file);
        }
        return Exit::done;
    }
};

}  // namespace

const CommandEntry import_command = entry_for<Import>();

}  // namespace cli
