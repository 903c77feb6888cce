#include "fsig/scheme_name.hpp"
#include "fsig/signer.hpp"
#include "signer/in_file.hpp"
#include "signer/key_file.hpp"
#include "signer/outputs.hpp"
#include "signer/secret_key_format.hpp"
#include "src/fail.hpp"
#include "src/scrub.hpp"
#include "src/staged_file.hpp"

namespace fsig {

using namespace detail;

void check_key_outputs(const Path& secret_file, const Path& public_file, Overwrite overwrite) {
    check_replaceable(secret_file, overwrite);
    check_output(public_file, overwrite);
    if (secret_file.filename() == public_file.filename() &&
        std::filesystem::equivalent(folder_of(secret_file), folder_of(public_file))) {
        fail(Errc::invalid_argument, "{}: cannot hold both the secret and the public key",
             secret_file.string());
    }
}

PublicKey generate_key_files(const Path& secret_file, const Path& public_file,
                             const std::optional<Parameters>& parameters,
                             const KeygenOptions& options) {
    const SchemePtr scheme =
        parameters ? make_scheme(options.scheme, *parameters) : make_scheme(options.scheme);
    if (const auto weakness = scheme->weakness(); weakness && !options.allow_weak) {
        fail(Errc::weak, "the key would be weak: {}", *weakness);
    }
    check_key_outputs(secret_file, public_file, options.overwrite);
    return write_key_files(secret_file, public_file, SecretKey::generate(scheme, options.progress),
                           parameters, options.overwrite);
}

PublicKey write_key_files(const Path& secret_file, const Path& public_file, const SecretKey& key,
                          const std::optional<Parameters>& parameters, Overwrite overwrite) {
    const ScrubOnExit scrub;
    const std::string name = key.scheme()->name();
    const ParameterUse use = parameter_use(name);
    const auto used = use == ParameterUse::never ? std::nullopt : parameters;
    PublicKey public_key(name, used ? std::optional(used->domain()) : std::nullopt,
                         key.public_key());
    const SecretBuffer text = in_file(secret_file, [&] {
        // As it will be read, which also shows that these are the key's parameters.
        SecretKey::load(public_key.scheme(), key.public_key(), key.period(), key.save().view())
            .check();
        return secret_key_text(public_key, key,
                               use == ParameterUse::for_life ? used : std::nullopt);
    });

    check_key_outputs(secret_file, public_file, overwrite);
    KeyFile file(secret_file, KeyFile::Presence::optional, SignerOptions{}.lock_wait);
    check_key_outputs(secret_file, public_file, overwrite);  // a rival may have come first
    // Both are written before either is named, so a full disk changes nothing.
    StagedFile staged = StagedFile::open_to_all(public_file, bytes_of(to_text(public_key)));
    const bool replace = overwrite == Overwrite::yes;
    try {
        file.replace(text.view());
    } catch (const KeyFile::Unfinished&) {
        staged.commit(replace);  // the two files must stay a pair
        throw;
    }
    staged.commit(replace);
    return public_key;
}

}  // namespace fsig
