#include "cli/commands.hpp"
#include "cli/terminal/progress_bar.hpp"

namespace cli {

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
    key = fsig::write_key_files(secret_file, public_file, *secret, std::nullopt,
                                overwrite_if(force), {passphrase.choose(secret_file), ratchet});
    announce_keys(name, *key, secret->period());
    warn_if_memory_unlocked();
    if (erase_source) {
        fsig::with_context("the key was imported, but its source is not erased",
                           [&] { fsig::cardano::erase_signing_key(*signing_key, *secret); });
        say("{}: overwritten and removed", *signing_key);
    } else {
        complain(
            "warning: {} can still sign for period {} and every later one, whatever {} does; erase "
            "it, as --erase-source does",
            *signing_key, secret->period().value, secret_file);
    }
    return Exit::done;
}

Exit Export::run() const {
    const std::string signing_file = name + ".skey";
    const std::string verification_file = name + ".vkey";
    if (key.file.empty() != public_key.has_value()) wrong_usage("give either -k or -p");
    fsig::check_output(verification_file, overwrite_if(force));
    const auto write_public = [&](const std::string& source, const fsig::PublicKey& open) {
        if (!open.scheme()->name().starts_with("kes-")) {
            wrong_usage("{}: a key of {} has no cardano-cli form; only kes-sum and kes-compact do",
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
    fsig::check_output(signing_file, overwrite_if(force));
    write_public(key.file, signer.public_key());
    fsig::cardano::write_signing_key(signing_file, signer.secret_key(), overwrite_if(force));
    say("{}: signing key, in period {}", signing_file, signer.period().value);
    complain(
        "warning: {} and {} can each sign for period {} and every later one; erase one of them",
        key.file, signing_file, signer.period().value);
    if (signer.period() != fsig::Period{0}) {
        complain(
            "WARNING: DO NOT GIVE {} TO cardano-node. It takes every key that it loads to be in "
            "period 0, and this one is in period {}, so its blocks would be invalid and the pool "
            "would lose them. Export a key that has never been updated",
            signing_file, signer.period().value);
    }
    return Exit::done;
}

}  // namespace cli
