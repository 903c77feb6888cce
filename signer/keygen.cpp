#include "fsig/scheme_name.hpp"
#include "fsig/signer.hpp"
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
                             const Parameters& parameters, const KeygenOptions& options) {
    const SchemePtr scheme = make_scheme(options.scheme, parameters);
    if (const auto weakness = scheme->weakness(); weakness && !options.allow_weak) {
        fail(Errc::weak, "the key would be weak: {}", *weakness);
    }
    check_key_outputs(secret_file, public_file, options.overwrite);

    const ScrubOnExit scrub;
    const SecretKey key = SecretKey::generate(scheme);
    PublicKey public_key(scheme->name(), parameters.domain(), key.public_key());
    const SecretBuffer text = secret_key_text(public_key, key);
    if (text.size() > max_secret_file_bytes) {
        fail(Errc::too_large, "{}: the key would have {} bytes; the limit is {} MiB",
             secret_file.string(), text.size(), max_secret_file_bytes >> 20);
    }

    KeyFile file(secret_file, KeyFile::Presence::optional, SignerOptions{}.lock_wait);
    check_key_outputs(secret_file, public_file, options.overwrite);  // a rival may have come first
    // Both are written before either is named, so a full disk changes nothing.
    StagedFile staged = StagedFile::open_to_all(public_file, bytes_of(to_text(public_key)));
    const bool replace = options.overwrite == Overwrite::yes;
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
