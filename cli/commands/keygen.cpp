#include "cli/commands/all.hpp"
#include "cli/shared/describe.hpp"
#include "cli/shared/files.hpp"
#include "cli/shared/key_flags.hpp"
#include "cli/shared/key_messages.hpp"
#include "cli/shared/setup_flags.hpp"

namespace cli {
namespace {

/// A line for each scheme in the registry. Neighbours with the same summary share it.
std::string table_of_schemes() {
    const std::vector<fsig::SchemeListing> schemes = fsig::list_schemes();
    std::string table;
    for (auto next = schemes.begin(); next != schemes.end();) {
        const std::string& summary = next->summary;
        std::string names;
        for (; next != schemes.end() && next->summary == summary && names.size() < 24; ++next)
            names += next->usage + "  ";
        table += fmt::format("\n  {:<36}{}", names, summary);
    }
    return table;
}

struct Keygen final : Command {
    std::string name;
    std::string scheme = "hw-ro";
    std::optional<std::string> parameters;
    bool builtin = false;
    std::optional<std::string> fingerprint;
    Sizes sizes;
    NewPassphrase passphrase;
    std::optional<std::string> ratchet;
    std::optional<std::string> every;
    std::optional<std::string> start;
    std::optional<std::string> recovery;
    bool log = false;
    bool json = false;
    bool allow_weak = false;
    bool force = false;

    [[nodiscard]] Help help() const override {
        return {"keygen", "Make a key pair, NAME.key and NAME.pub",
                R"(  fsig keygen -o alice --builtin      needs no setup
  fsig keygen -o bob --params team.params --fingerprint "$published" --scheme hw-std
  fsig keygen -o solo --periods 2^16 --no-passphrase      runs a private setup first
  fsig keygen -o carol --scheme 'mmm(ed25519)' --no-passphrase      takes no parameters
  fsig keygen -o dave --builtin --every 1d --ratchet /mnt/token/dave --recovery safe.pub

The Hohenberger-Waters (HW) schemes, such as hw-ro, make keys from parameters, which come from a
setup. A private setup makes new parameters for this key alone.
The built-in parameters have 2^16, 2^20 or 2^24 periods. Their modulus is the RSA-2048 challenge
number, and whoever factors that number can forge for every key made from them.

Schemes, where A and B are any schemes, and d, k and n are numbers:)" +
                    table_of_schemes()};
    }

    void add_flags(FlagSet& flags) override {
        flags.value("-o,--output", "NAME", name, "Write NAME.key and NAME.pub").required();
        flags.value("--scheme", "NAME", scheme,
                    "hw-ro (default), or any other scheme listed below");
        const DeclaredFlag use_builtin =
            flags.toggle("--builtin", builtin,
                         "Use the smallest built-in parameters that have enough --periods");
        const DeclaredFlag shared =
            flags.value("--params", "FILE", parameters,
                        "Use this parameter file (default: run a private setup)");
        flags.value("--fingerprint", "HEX", fingerprint,
                    "Refuse the parameters unless they have this fingerprint");
        const auto [periods, profile, modulus_bits, prime_bits, challenge_bits] =
            sizes.add_to(flags);
        for (const DeclaredFlag size : {profile, modulus_bits, prime_bits, challenge_bits}) {
            size.show_under("Private setup");
            size.excludes({shared, use_builtin});
        }
        shared.excludes({periods, use_builtin});
        add_protection_flags(flags, passphrase, ratchet);
        flags.value("--every", "DURATION", every,
                    "Bind the key to the clock, with periods this long, such as 90m or 1d");
        flags.value("--start", "TIME", start, "When period 0 starts (default: now, rounded down)");
        flags.value("--recovery", "FILE", recovery,
                    "A public key whose owner may revoke the new key from any period");
        flags.toggle("--log", log,
                     "Make a key for `fsig log`, which seals one log and signs nothing else");
        flags.toggle("--json", json, "Print the result as JSON");
        flags.toggle("--allow-weak", allow_weak, "Allow sizes that are too small for real use");
        flags.toggle("--force", force, "Replace the files if they exist, destroying the old key");
    }

    [[nodiscard]] Exit run() const override;
};

std::optional<fsig::Schedule> schedule_of(const Keygen& command) {
    if (!command.every && command.start)
        wrong_usage("--start needs --every, which gives the length of a period");
    if (!command.every) return std::nullopt;
    const fsig::Duration length = parse_duration("--every", *command.every);
    if (!command.start || *command.start == "now")
        return fsig::Schedule::around(fsig::now(), length);
    return fsig::Schedule{
        fsig::with_context("--start", [&] { return fsig::parse_time(*command.start); }), length};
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

void print_new_key(const Keygen& command, const fsig::PublicKey& key) {
    announce_keys(command.name, key, fsig::Period{0});
    if (command.ratchet)
        say("{}: ratchet file; the key needs it, and it must never be copied", *command.ratchet);
    if (const auto& schedule = key.schedule()) {
        const auto end = schedule->start_of(key.scheme()->periods().end());
        say("{}: a period every {}, from {}{}", key_files(command.name).first,
            fsig::to_text(schedule->length), fsig::to_text(schedule->start),
            end ? " until " + fsig::to_text(*end) : "");
    }
}

void print_new_key_as_json(const Keygen& command, const std::optional<fsig::Parameters>& used) {
    const auto [secret_file, public_file] = key_files(command.name);
    Json fields{{"file", screened_json(secret_file)}, {"public_file", screened_json(public_file)}};
    fields.update(description_of(fsig::read_secret_key_info(secret_file)));
    fields["parameters"] = used ? Json(fsig::to_hex(used->fingerprint())) : Json();
    print_json(fields);
}

void warn_about_schedule(const std::string& file, const fsig::PublicKey& key) {
    const fsig::Schedule& schedule = *key.schedule();
    const auto end = schedule.start_of(key.scheme()->periods().end());
    complain(
        "note: a thief can sign for the key file's period and every later one, whatever the clock "
        "says; have a timer run `fsig update -k {}` every {}",
        file, fsig::to_text(schedule.length));
    if (end && *end <= fsig::now()) {
        complain("warning: by the clock, the key's last period is over");
    } else if (schedule.period_at(fsig::now()) > fsig::Period{1}) {
        complain(
            "warning: until its first update, which may need --yes, the key can sign for the past");
    }
}

/// Reads a fingerprint as people copy it: in either case, perhaps with spaces or colons.
fsig::Digest parse_fingerprint(std::string text) {
    std::erase_if(text, [](char c) {
        return std::string_view(" :\t\r\n").find(c) != std::string_view::npos;
    });
    const fsig::Bytes bytes =
        fsig::with_context("--fingerprint", [&] { return fsig::from_hex(text); });
    fsig::Digest fingerprint{};
    if (bytes.size() != fingerprint.size())
        wrong_usage("--fingerprint: it has {} digits, and a whole fingerprint has 64", text.size());
    std::ranges::copy(bytes, fingerprint.begin());
    return fingerprint;
}

std::string name_of_parameters(const Keygen& command) {
    return command.parameters.value_or("built-in parameters on RSA-2048");
}

fsig::Parameters load_parameters(const Keygen& command) {
    return command.builtin ? command.sizes.builtin()
                           : fsig::read_parameters(input_path(*command.parameters));
}

/// Loads the parameters. If they do not have the fingerprint that the user gave, it prints why and
/// returns nothing.
std::optional<fsig::Parameters> load_pinned_parameters(const Keygen& command) try {
    const fsig::Digest wanted = parse_fingerprint(*command.fingerprint);
    fsig::Parameters parameters = load_parameters(command);
    if (parameters.fingerprint() == wanted) return parameters;
    complain("{}: has the fingerprint {}, not the one given{}; no key was made",
             name_of_parameters(command), fsig::to_hex(parameters.fingerprint()),
             parameters.domain().fingerprint() == wanted
                 ? ", which is the file's `domain` and covers only part of it"
                 : "");
    return std::nullopt;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsound) throw;
    complain("{}; it cannot be the file with that fingerprint, and no key was made", error.what());
    return std::nullopt;
}

Exit Keygen::run() const {
    if (fingerprint && !parameters && !builtin)
        wrong_usage("--fingerprint needs --params, the file to compare it with");
    std::optional<fsig::Parameters> shared;
    if (fingerprint) {
        shared = load_pinned_parameters(*this);
        if (!shared) return Exit::not_verified;
    }
    const auto files = key_files(name);
    fsig::check_key_outputs(files.first, files.second, overwrite_if(force), ratchet);
    fsig::KeySettings settings{.ratchet = ratchet, .schedule = schedule_of(*this), .log = log};
    if (recovery) settings.recovery = fsig::read_public_key(input_path(*recovery));

    std::optional<fsig::SetupOptions> own_setup;
    if (fsig::parameter_use(scheme) == fsig::ParameterUse::never) {
        if (parameters || builtin || sizes != Sizes{}) {
            wrong_usage(
                "{} has no setup, so it takes no --params, --builtin, --periods or sizes; the "
                "scheme's name fixes its number of periods",
                scheme);
        }
        check_scheme(*this, *fsig::make_scheme(scheme), settings);
    } else if (parameters || builtin) {
        if (!shared) shared = load_parameters(*this);
        check_scheme(*this, *fsig::make_scheme(scheme, *shared), settings);
        if (!json)
            say("{}: fingerprint {}", name_of_parameters(*this),
                fsig::to_hex(shared->fingerprint()));
    } else {
        own_setup = sizes.options(allow_weak);
        check_scheme(*this, *fsig::preview_scheme(scheme, own_setup->profile, own_setup->periods),
                     settings);
    }
    settings.passphrase = passphrase.choose(files.first);
    if (own_setup) {
        shared = with_progress([&](fsig::Progress progress) {
            own_setup->progress = std::move(progress);
            return fsig::Parameters::generate(*own_setup);
        });
    }

    const fsig::PublicKey key = fsig::generate_key_files(
        files.first, files.second, shared,
        {scheme, allow_weak, overwrite_if(force), ProgressBar().callback(), settings});
    json ? print_new_key_as_json(*this, shared) : print_new_key(*this, key);
    if (key.schedule()) warn_about_schedule(files.first, key);
    if (key.scheme()->single_sign() && !ratchet) {
        complain(
            "warning: {} may sign only once in a period. If it is restored from a backup, it will "
            "sign twice in one, which lets anyone forge signatures for that period. Never back it "
            "up, or make it with --ratchet, which refuses an old copy",
            files.first);
    }
    warn_if_memory_unlocked();
    return Exit::done;
}

}  // namespace

std::unique_ptr<Command> make_keygen() {
    return std::make_unique<Keygen>();
}

}  // namespace cli
