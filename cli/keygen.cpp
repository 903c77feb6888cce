#include "commands.hpp"

namespace cli {

Exit Keygen::run() const {
    if (std::filesystem::path(name).filename().empty() || name == standard_stream) {
        wrong_usage("-o: '{}' is not a name to put before .key and .pub", name);
    }
    const std::string secret_file = name + ".key";
    const std::string public_file = name + ".pub";
    fsig::check_key_outputs(secret_file, public_file, overwrite_if(force));

    const auto private_setup = [&] {
        const fsig::SetupOptions options = sizes.options(allow_weak);
        const auto weakness = fsig::scheme_weakness(scheme, options.profile, options.periods);
        if (weakness && !allow_weak) {
            throw fsig::Error(fsig::Errc::weak, "the key would be weak: " + *weakness);
        }
        return generate_parameters(options);
    };
    const fsig::PublicKey key = fsig::generate_key_files(
        secret_file, public_file,
        parameters ? fsig::read_parameters(input_path(*parameters)) : private_setup(),
        {scheme, allow_weak, overwrite_if(force)});

    say("{}: secret key, {}, in period 0 of {}", secret_file, key.scheme()->name(),
        key.scheme()->periods().value);
    say("{}: public key, fingerprint {}", public_file, fsig::to_hex(key.fingerprint()));
    if (!no_passphrase) {
        complain("note: {} is not encrypted; --no-passphrase silences this", secret_file);
    }
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace cli
