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

void announce_keys(const std::string& name, const fsig::PublicKey& key, fsig::Period period) {
    const auto [secret_file, public_file] = key_files(name);
    say("{}: secret key, {}, in period {} of {}", secret_file, key.scheme()->name(), period.value,
        key.scheme()->periods().value);
    announce_public_key(public_file, key);
    warn_if_memory_unlocked();
}

namespace {

std::optional<fsig::Schedule> schedule_of(const Keygen& command) {
    if (!command.every && command.start) wrong_usage("--start needs --every, a period's length");
    if (!command.every) return std::nullopt;
    const fsig::Duration length = parse_duration("--every", *command.every);
    if (!command.start || *command.start == "now")
        return fsig::Schedule::around(fsig::now(), length);
    return fsig::Schedule{about("--start", [&] { return fsig::parse_time(*command.start); }),
                          length};
}

/// Refuses, before any long work, a key that could not be made or should not be.
void check_scheme(const Keygen& command, const fsig::Scheme& scheme,
                  const fsig::KeySettings& settings) {
    fsig::check_keygen(scheme);
    if (const auto weakness = scheme.weakness(); weakness && !command.allow_weak) {
        throw fsig::Error(
            fsig::Errc::weak,
            fmt::format("{}: the key would be weak: {}",
                        command.parameters.value_or(command.name + ".key"), *weakness));
    }
    settings.check(scheme, command.allow_weak);
}

void explain_schedule(const std::string& file, const fsig::PublicKey& key) {
    const fsig::Schedule& schedule = *key.schedule();
    const auto end = schedule.start_of(key.scheme()->periods().end());
    say("{}: a period every {}, from {}{}", file, fsig::to_text(schedule.length),
        fsig::to_text(schedule.start), end ? " until " + fsig::to_text(*end) : "");
    complain(
        "note: a theft exposes every period from the one in the key file, whatever the clock says; "
        "have a timer run `fsig update -k {}` every {}",
        file, fsig::to_text(schedule.length));
    if (end && *end <= fsig::now()) {
        complain("warning: by the clock, its last period is over");
    } else if (schedule.period_at(fsig::now()) > fsig::Period{1}) {
        complain("warning: until its first update, which may need --yes, it can sign for the past");
    }
}

}  // namespace

Exit Keygen::run() const {
    const auto files = key_files(name);
    fsig::check_key_outputs(files.first, files.second, overwrite_if(force), ratchet);
    fsig::KeySettings settings{.ratchet = ratchet, .schedule = schedule_of(*this), .log = log};
    if (recovery) settings.recovery = fsig::read_public_key(input_path(*recovery));

    std::optional<fsig::Parameters> shared;
    std::optional<fsig::SetupOptions> own_setup;
    if (fsig::parameter_use(scheme) == fsig::ParameterUse::never) {
        if (parameters || sizes != Sizes{}) {
            wrong_usage(
                "{} has no setup, so it takes no --params, --periods or sizes; its name fixes its "
                "periods",
                scheme);
        }
        check_scheme(*this, *fsig::make_scheme(scheme), settings);
    } else if (parameters) {
        shared = fsig::read_parameters(input_path(*parameters));
        check_scheme(*this, *fsig::make_scheme(scheme, *shared), settings);
        say("{}: fingerprint {}", *parameters, fsig::to_hex(shared->fingerprint()));
    } else {
        own_setup = sizes.options(allow_weak);
        check_scheme(*this, *fsig::preview_scheme(scheme, own_setup->profile, own_setup->periods),
                     settings);
    }
    settings.passphrase = passphrase.choose(files.first);
    if (own_setup) shared = generate_parameters(*own_setup);

    const fsig::PublicKey key = fsig::generate_key_files(
        files.first, files.second, shared,
        {scheme, allow_weak, overwrite_if(force), ProgressBar().callback(), settings});
    announce_keys(name, key, fsig::Period{0});
    if (ratchet) say("{}: ratchet file; the key needs it, and it must never be copied", *ratchet);
    if (key.schedule()) explain_schedule(files.first, key);
    return Exit::done;
}

}  // namespace cli
