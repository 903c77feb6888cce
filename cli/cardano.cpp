#include "commands.hpp"
#include "progress_bar.hpp"

namespace cli {

Exit Import::run() const {
    if (!signing_key && !verification_key) wrong_usage("give --skey, --vkey or both");
    const auto [secret_file, public_file] = key_files(name);
    const auto form = compact ? fsig::cardano::Form::compact : fsig::cardano::Form::sum;
    std::optional<fsig::SecretKey> secret;
    std::optional<fsig::PublicKey> key;
    if (signing_key)
        secret = fsig::cardano::read_signing_key(*signing_key, form, ProgressBar().callback());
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
    key = fsig::write_key_files(secret_file, public_file, *secret, std::nullopt,
                                overwrite_if(force), {passphrase.choose(secret_file), ratchet});
    announce_keys(name, *key, secret->period());
    complain(
        "warning: {} can still sign for period {} and every later one, whatever {} does; erase it",
        *signing_key, secret->period().value, secret_file);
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
    return Exit::done;
}

}  // namespace cli
