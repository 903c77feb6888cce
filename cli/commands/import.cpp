#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"

namespace cli {
namespace {

struct Import final : Command {
    std::string name;
    std::optional<std::string> signing_key;
    std::optional<std::string> verification_key;
    bool compact = false;
    bool erase_source = false;
    NewPassphrase passphrase;
    std::optional<std::string> ratchet;
    bool manual = false;
    bool force = false;

    [[nodiscard]] Help help() const override {
        return {
            "import", "Make NAME.key and NAME.pub from cardano-cli's KES key files",
            R"(  fsig import --skey kes.skey --vkey kes.vkey -o pool --no-passphrase --erase-source
  fsig import --vkey kes.vkey -o pool      writes only pool.pub

KES keys are Cardano's key-evolving signature keys.)"};
    }

    void add_flags(FlagSet& flags) override {
        flags.value("-o,--output", "NAME", name, "Write NAME.key and NAME.pub").required();
        flags.value("--skey", "FILE", signing_key,
                    "Cardano's signing key file, which may be in any period");
        flags.value("--vkey", "FILE", verification_key, "Cardano's verification key file");
        flags.toggle("--compact", compact, "Use the scheme kes-compact instead of kes-sum");
        flags.toggle("--erase-source", erase_source,
                     "Overwrite and remove the --skey file once the new key is saved");
        add_protection_flags(flags, passphrase, ratchet);
        add_manual_flag(flags, manual);
        flags.toggle("--force", force, "Replace the files if they exist, destroying the old key");
    }

    [[nodiscard]] Exit run() const override;
};

Exit Import::run() const {
    if (!signing_key && !verification_key) wrong_usage("give --skey, --vkey or both");
    if (erase_source && !signing_key) wrong_usage("--erase-source needs --skey, the file to erase");
    const auto [secret_file, public_file] = key_files(name);
    const auto form = compact ? fsig::cardano::Form::compact : fsig::cardano::Form::sum;
    std::optional<fsig::SecretKey> secret;
    std::optional<fsig::PublicKey> key;
    if (signing_key)
        secret =
            showing_progress([&] { return fsig::cardano::read_signing_key(*signing_key, form); });
    if (verification_key) key = fsig::cardano::read_verification_key(*verification_key, form);

    if (!secret) {
        fsig::write_file(public_file, fsig::to_text(*key), overwrite_if(force));
        announce_public_key(public_file, *key);
        return Exit::done;
    }
    if (key &&
        (key->raw() != secret->public_key() || key->scheme()->name() != secret->scheme()->name())) {
        wrong_usage("{}: is not the verification key of {}", *verification_key, *signing_key);
    }
    fsig::check_key_outputs(secret_file, public_file, overwrite_if(force), ratchet);
    if (erase_source) {
        fsig::cardano::check_erasable(*signing_key);
        for (const std::string& output : {secret_file, public_file}) {
            if (std::error_code ignored; std::filesystem::equivalent(output, *signing_key, ignored))
                wrong_usage("{}: cannot be both the file to erase and a new file", output);
        }
    }
    key = fsig::write_key_files(
        secret_file, public_file, *secret, std::nullopt, overwrite_if(force),
        {.passphrase = passphrase.choose(secret_file), .ratchet = ratchet, .manual = manual});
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

}  // namespace

std::unique_ptr<Command> make_import() {
    return std::make_unique<Import>();
}

}  // namespace cli
