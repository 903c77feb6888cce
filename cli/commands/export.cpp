#include "cli/commands/all.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"

namespace cli {
namespace {

struct Export final : Command {
    static constexpr Help help{"export", "Write a KES key as cardano-cli's NAME.skey and NAME.vkey",
                               R"(  fsig export -k pool.key -o kes
  fsig export -p pool.pub -o kes      writes only kes.vkey

KES keys are Cardano's key-evolving signature keys. cardano-node assumes that every key it loads
is in period 0, so never give it a key that has been updated.)"};

    Text name = flags.text("-o,--output", "NAME", "Write NAME.skey and NAME.vkey", required);
    KeyFlags key = KeyFlags::add_to(flags, {}, "A secret key of the scheme kes-sum or kes-compact");
    OptionalText public_key =
        flags.value("-p,--public-key", "FILE", "A public key, to export without its secret key");
    Toggle force = flags.toggle("--force", "Replace the files if they exist");

    [[nodiscard]] Exit run() const override {
        const std::string signing_file = name + ".skey";
        const std::string verification_file = name + ".vkey";
        if (key.file.empty() != public_key.has_value()) wrong_usage("give either -k or -p");
        fsig::check_output(verification_file, overwrite_if(force));
        const auto write_public = [&](const std::string& source, const fsig::PublicKey& open) {
            if (!open.scheme()->name().starts_with("kes-")) {
                wrong_usage(
                    "{}: a key of {} has no cardano-cli form; only kes-sum and kes-compact do",
                    source, open.scheme()->name());
            }
            fsig::cardano::write_verification_key(verification_file, open, overwrite_if(force));
            say("{}: verification key", verification_file);
        };
        if (public_key) {
            write_public(*public_key, fsig::read_public_key(input_path(*public_key)));
            return Exit::done;
        }

        const fsig::Signer signer = key.open();
        signer.check_signable(1);
        fsig::check_output(signing_file, overwrite_if(force), fsig::FileKind::secret_key);
        write_public(key.file, signer.public_key());
        fsig::cardano::write_signing_key(signing_file, signer.secret_key(), overwrite_if(force));
        say("{}: signing key, in period {}", signing_file, signer.period().value);
        complain(
            "warning: {} and {} can each sign for period {} and every later one; erase one of them",
            key.file, signing_file, signer.period().value);
        if (signer.period() != fsig::Period{0}) {
            complain(
                "WARNING: DO NOT GIVE {} TO cardano-node. It takes every key that it loads to be "
                "in period 0, and this one is in period {}, so its blocks would be invalid and the "
                "pool would lose them. Export a key that has never been updated",
                signing_file, signer.period().value);
        }
        return Exit::done;
    }
};

}  // namespace

const CommandEntry export_command = entry_for<Export>();

}  // namespace cli
