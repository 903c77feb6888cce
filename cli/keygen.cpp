#include "commands.hpp"
#include "progress_bar.hpp"

namespace cli {

std::pair<std::string, std::string> key_files(const std::string& name) {
    if (const std::string stem = std::filesystem::path(name).filename();
        stem.empty() || stem == "." || stem == ".." || name == standard_stream ||
        stem.ends_with(".key") || stem.ends_with(".pub")) {
        wrong_usage("-o: '{}' is not a name to put before .key and .pub", name);
    }
    return {name + ".key", name + ".pub"};
}

void announce_public_key(const std::string& file, const fsig::PublicKey& key) {
    say("{}: public key, fingerprint {}", file, fsig::to_hex(key.fingerprint()));
}

void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period,
                   bool no_passphrase) {
    const auto [secret_file, public_file] = key_files(name);
    say("{}: secret key, {}, in period {} of {}", secret_file, key.scheme()->name(), period.value,
        key.scheme()->periods().value);
    announce_public_key(public_file, key);
    if (!no_passphrase) {
        complain("note: {} is not encrypted; --no-passphrase silences this", secret_file);
    }
    warn_if_memory_unlocked();
}

namespace {

/// Refuses, before any long work, a key that could not be made or should not be.
void check_scheme(const Keygen& command, const fsig::Profile& profile, fsig::PeriodCount periods) {
    const fsig::SchemePtr scheme = fsig::preview_scheme(command.scheme, profile, periods);
    fsig::check_keygen(*scheme);
    if (const auto weakness = scheme->weakness(); weakness && !command.allow_weak) {
        throw fsig::Error(
            fsig::Errc::weak,
            fmt::format("{}: the key would be weak: {}",
                        command.parameters.value_or(command.name + ".key"), *weakness));
    }
}

std::optional<fsig::Parameters> parameters_for(const Keygen& command) {
    if (fsig::parameter_use(command.scheme) == fsig::ParameterUse::never) {
        if (command.parameters || command.sizes != Sizes{}) {
            wrong_usage(
                "{} has no setup, so it takes no --params, --periods or sizes; its name fixes its "
                "periods",
                command.scheme);
        }
        return std::nullopt;
    }
    if (!command.parameters) {
        const fsig::SetupOptions options = command.sizes.options(command.allow_weak);
        check_scheme(command, options.profile, options.periods);
        return generate_parameters(options);
    }
    fsig::Parameters shared = fsig::read_parameters(input_path(*command.parameters));
    check_scheme(command, shared.domain().profile(), shared.domain().periods());
    say("{}: fingerprint {}", *command.parameters, fsig::to_hex(shared.fingerprint()));
    return shared;
}

}  // namespace

Exit Keygen::run() const {
    const auto files = key_files(name);
    fsig::check_key_outputs(files.first, files.second, overwrite_if(force));
    const auto setup = parameters_for(*this);
    const fsig::PublicKey key = fsig::generate_key_files(
        files.first, files.second, setup,
        {scheme, allow_weak, overwrite_if(force), ProgressBar().callback()});
    announce_keys(name, key, fsig::Period{0}, no_passphrase);
    return Exit::done;
}

}  // namespace cli
