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

std::string name_of_parameters(const NewKeyFlags& command) {
    return command.parameters.value_or("built-in parameters on RSA-2048");
}

fsig::Parameters load_parameters(const NewKeyFlags& command) {
    return command.builtin ? command.sizes.builtin()
                           : fsig::read_parameters(input_path(*command.parameters));
}

/// Runs `check`. If the parameters fail it, the command ends as `fsig audit` would.
void end_if_unsound(const std::function<void()>& check) try {
    check();
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsound) throw;
    complain("{}; no key was made", error.what());
    throw EndCommand{Exit::not_verified};
}

}  // namespace

void KeyPlan::run_private_setup() {
    if (private_setup)
        parameters = with_progress([&] { return fsig::Parameters::generate(*private_setup); });
}

KeyPlan NewKeyFlags::start_plan() const {
    if (!fingerprint) return {};
    if (!parameters && !builtin)
        wrong_usage("--fingerprint needs --params, the file to compare it with");
    const fsig::Digest expected = parse_digest("--fingerprint", *fingerprint);
    KeyPlan plan;
    end_if_unsound([&] {
        plan.parameters = load_parameters(*this);
        fsig::with_context(name_of_parameters(*this),
                           [&] { fsig::check_parameters(*plan.parameters, expected); });
    });
    return plan;
}

void NewKeyFlags::finish_plan(KeyPlan& plan, const std::string& name, bool quiet) const {
    plan.settings.schedule = schedule_of(*this);
    if (recovery) plan.settings.recovery = fsig::read_public_key(input_path(*recovery));
    fsig::SchemePtr chosen;
    if (fsig::parameter_use(scheme) == fsig::ParameterUse::never) {
        if (parameters || builtin || sizes.periods != Sizes::default_periods ||
            !sizes.has_default_profile()) {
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
    fsig::check_keygen(*chosen);
    if (const auto weakness = chosen->weakness(); weakness && !allow_weak) {
        throw fsig::Error(fsig::Errc::weak, fmt::format("{}: the key would be weak: {}",
                                                        parameters.value_or(name), *weakness));
    }
    plan.settings.check(*chosen, allow_weak);
    if (!plan.parameters) return;
    end_if_unsound([&] {
        auditing(name_of_parameters(*this), [&] { fsig::check_parameters(*plan.parameters); });
    });
    if (!quiet)
        say("{}: fingerprint {}", name_of_parameters(*this),
            fsig::to_hex(plan.parameters->fingerprint()));
}

}  // namespace cli
