#include "commands.hpp"

namespace cli {

Exit Keygen::run() const {
    if (const std::string stem = std::filesystem::path(name).filename();
        stem.empty() || stem == "." || stem == ".." || name == standard_stream ||
        stem.ends_with(".key") || stem.ends_with(".pub")) {
        wrong_usage("-o: '{}' is not a name to put before .key and .pub", name);
    }
    const std::string secret_file = name + ".key";
    const std::string public_file = name + ".pub";
    fsig::check_key_outputs(secret_file, public_file, overwrite_if(force));

    const auto check_sizes = [&](const fsig::Profile& profile, fsig::PeriodCount periods) {
        const auto weakness = fsig::scheme_weakness(scheme, profile, periods);
        if (!weakness || allow_weak) return;
        throw fsig::Error(fsig::Errc::weak,
                          fmt::format("{}: the key would be weak: {}",
                                      parameters.value_or(secret_file), *weakness));
    };
    const auto shared = [&] {
        fsig::Parameters read = fsig::read_parameters(input_path(*parameters));
        check_sizes(read.domain().profile(), read.domain().periods());
        say("{}: fingerprint {}", *parameters, fsig::to_hex(read.fingerprint()));
        return read;
    };
    const auto private_setup = [&] {
        const fsig::SetupOptions options = sizes.options(allow_weak);
        check_sizes(options.profile, options.periods);
        return generate_parameters(options);
    };
    const fsig::PublicKey key =
        fsig::generate_key_files(secret_file, public_file, parameters ? shared() : private_setup(),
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
