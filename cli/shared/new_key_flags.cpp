#include "cli/shared/new_key_flags.hpp"

namespace cli {

namespace {

std::optional<fsig::Schedule> schedule_of(const NewKeyFlags& command) {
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
void check_scheme(const NewKeyFlags& command, const fsig::Scheme& scheme,
                  const fsig::KeySettings& settings, const std::string& name) {
    fsig::check_keygen(scheme);
    if (const auto weakness = scheme.weakness(); weakness && !command.allow_weak) {
        throw fsig::Error(fsig::Errc::weak,
                          fmt::format("{}: the key would be weak: {}",
                                      command.parameters.value_or(name), *weakness));
    }
    settings.check(scheme, command.allow_weak);
}

std::string name_of_parameters(const NewKeyFlags& command) {
    return command.parameters.value_or("built-in parameters on RSA-2048");
}

fsig::Parameters load_parameters(const NewKeyFlags& command) {
    return command.builtin ? command.sizes.builtin()
                           : fsig::read_parameters(input_path(*command.parameters));
}

/// Runs `check`. If the parameters fail it, this prints why and returns false.
bool passes(const std::function<void()>& check) try {
    check();
    return true;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsound) throw;
    complain("{}; no key was made", error.what());
    return false;
}

}  // namespace

void KeyPlan::run_private_setup() {
    if (private_setup)
        parameters = with_progress([&] { return fsig::Parameters::generate(*private_setup); });
}

std::vector<DeclaredFlag> NewKeyFlags::add_to(FlagSet& flags) {
    const DeclaredFlag which =
        flags.value("--scheme", "NAME", scheme,
                    "hw-ro (default), or any other scheme that `fsig keygen --help` lists");
    const DeclaredFlag use_builtin = flags.toggle(
        "--builtin", builtin, "Use the smallest built-in parameters that have enough --periods");
    const DeclaredFlag shared = flags.value(
        "--params", "FILE", parameters, "Use this parameter file (default: run a private setup)");
    const DeclaredFlag pin =
        flags.value("--fingerprint", "HEX", fingerprint,
                    "Take only parameters with this fingerprint, and skip their audit");
    const auto [periods, profile, modulus_bits, prime_bits, challenge_bits] = sizes.add_to(flags);
    for (const DeclaredFlag size : {profile, modulus_bits, prime_bits, challenge_bits}) {
        size.show_under("Private setup");
        size.excludes({shared, use_builtin});
    }
    shared.excludes({periods, use_builtin});
    const DeclaredFlag length =
        flags.value("--every", "DURATION", every,
                    "Bind the key to the clock, with periods this long, such as 90m or 1d");
    const DeclaredFlag first =
        flags.value("--start", "TIME", start, "When period 0 starts (default: now, rounded down)");
    const DeclaredFlag safe =
        flags.value("--recovery", "FILE", recovery,
                    "A public key whose owner may revoke the new key from any period");
    flags.toggle("--allow-weak", allow_weak, "Allow sizes that are too small for real use");
    return {which,        use_builtin, shared,         pin,    periods, profile,
            modulus_bits, prime_bits,  challenge_bits, length, first,   safe};
}

std::optional<KeyPlan> NewKeyFlags::start_plan() const {
    if (!fingerprint) return KeyPlan{};
    if (!parameters && !builtin)
        wrong_usage("--fingerprint needs --params, the file to compare it with");
    const fsig::Digest expected = parse_digest("--fingerprint", *fingerprint);
    KeyPlan plan;
    const bool is_right = passes([&] {
        plan.parameters = load_parameters(*this);
        fsig::with_context(name_of_parameters(*this),
                           [&] { fsig::check_parameters(*plan.parameters, expected); });
    });
    return is_right ? std::optional(plan) : std::nullopt;
}

bool NewKeyFlags::finish_plan(KeyPlan& plan, const std::string& name, bool quiet) const {
    plan.settings.schedule = schedule_of(*this);
    if (recovery) plan.settings.recovery = fsig::read_public_key(input_path(*recovery));
    fsig::SchemePtr chosen;
    if (fsig::parameter_use(scheme) == fsig::ParameterUse::never) {
        if (parameters || builtin || sizes != Sizes{}) {
            wrong_usage(
                "{} has no setup, so it takes no --params, --builtin, --periods or sizes; the "
                "scheme's name fixes its number of periods",
                scheme);
        }
        chosen = fsig::make_scheme(scheme);
    } else if (parameters || builtin) {
        if (!plan.parameters) plan.parameters = load_parameters(*this);
        chosen = fsig::make_scheme(scheme, *plan.parameters);
    } else {
        plan.private_setup = sizes.options(allow_weak);
        plan.private_setup->remember = false;
        chosen =
            fsig::preview_scheme(scheme, plan.private_setup->profile, plan.private_setup->periods);
    }
    check_scheme(*this, *chosen, plan.settings, name);
    if (!plan.parameters) return true;
    const bool is_right = passes([&] {
        fsig::with_context(name_of_parameters(*this), [&] {
            with_progress([&] { fsig::check_parameters(*plan.parameters); });
        });
    });
    if (is_right && !quiet)
        say("{}: fingerprint {}", name_of_parameters(*this),
            fsig::to_hex(plan.parameters->fingerprint()));
    return is_right;
}

}  // namespace cli
