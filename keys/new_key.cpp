#include "keys/new_key.hpp"

#include "formats/secret_key_format.hpp"
#include "fsig/parameter_checks.hpp"
#include "fsig/scheme_name.hpp"
#include "keys/ratchet/stores.hpp"
#include "schemes/make_scheme.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"

namespace fsig {

using namespace detail;

namespace {

void check_can_recover(const Scheme& scheme, bool has_schedule) {
    if (!has_schedule && !scheme.single_sign()) return;
    fail(Errc::invalid_argument,
         "the recovery key {}; use a key that is not bound to the clock and can sign "
         "repeatedly, such as mmm(ed25519)",
         has_schedule ? "is bound to the clock" : "signs only once in a period");
}

}  // namespace

void KeySettings::check(const Scheme& scheme, bool allow_weak) const {
    check_key_always_fits(scheme, log);
    if (schedule) schedule->check();
    if (schedule && (log || scheme.single_sign())) {
        fail(Errc::invalid_argument, "{} counts its periods, and cannot be bound to the clock",
             log ? "a key for a log" : scheme.name() + " signs once in a period, so it");
    }
    if (manual && (log || schedule || scheme.single_sign())) {
        fail(Errc::invalid_argument, "{}, so it cannot be manual",
             log        ? "a key for a log moves with each seal"
             : schedule ? "a key that is bound to the clock follows the clock"
                        : scheme.name() + " signs once in a period and must then move");
    }
    if (keeper && (log || manual || schedule || recovery || scheme.single_sign())) {
        fail(Errc::invalid_argument,
             "a keeper's key signs only a keyring's versions, each in its own period, so it {}",
             scheme.single_sign()
                 ? "must be able to sign a second draft, which " + scheme.name() + " cannot"
             : recovery ? "takes no recovery key"
                        : "cannot be manual, seal a log or follow the clock");
    }
    if (no_ratchet && ratchet)
        fail(Errc::invalid_argument, "a key cannot have both a ratchet and no ratchet");
    if (for_recovery && (log || keeper))
        fail(Errc::invalid_argument, "a recovery key cannot seal a log or keep a keyring");
    if (for_recovery) check_can_recover(scheme, schedule.has_value());
    if (!recovery) return;
    if (recovery->is_keeper())
        fail(Errc::invalid_argument, "the recovery key is a keeper's, and so signs no revocation");
    check_can_recover(*recovery->scheme(), recovery->schedule().has_value());
    if (const auto weakness = recovery->scheme()->weakness(); weakness && !allow_weak)
        fail(Errc::weak, "the recovery key is weak: {}", *weakness);
}

KeySource detail::prepare_keys(const std::optional<Parameters>& parameters,
                               const KeygenOptions& options,
                               const std::function<void()>& check_outputs) {
    const bool uses_parameters = parameter_use(options.scheme) != ParameterUse::never;
    if (options.fingerprint && !(parameters && uses_parameters))
        fail(Errc::invalid_argument, "a fingerprint was given, but the key uses no parameters");
    const SetupOptions setup{.remember = false};
    SchemePtr scheme = parameters ? make_scheme(options.scheme, *parameters)
                                  : preview_scheme(options.scheme, setup.profile, setup.periods);
    if (const auto weakness = scheme->weakness(); weakness && !options.allow_weak)
        fail(Errc::weak, "the key would be weak: {}", *weakness);
    options.settings.check(*scheme, options.allow_weak);
    if (check_outputs) check_outputs();
    if (!uses_parameters) return {std::move(scheme), std::nullopt};

    check_keygen(*scheme);
    const Parameters used = parameters ? *parameters : Parameters::generate(setup);
    check_parameters(used, options.fingerprint);
    return {parameters ? std::move(scheme) : make_scheme(options.scheme, used), used};
}

void detail::warn_about_recovery_key(const KeySettings& settings) {
    if (!settings.warn || !settings.recovery || !is_bound_here(settings.recovery->fingerprint()))
        return;
    settings.warn(
        "the recovery key is bound to this machine's TPM, so a backup of it will not open; "
        "free it with `fsig ratchet --remove`, and keep it elsewhere");
}

void detail::check_parameters_of(const SecretKey& key) {
    if (const Parameters* parameters = parameters_of(key.scheme())) check_parameters(*parameters);
}

PublicKey detail::public_key_for(const SecretKey& key, const std::optional<Parameters>& parameters,
                                 const KeySettings& settings) {
    const std::string name = key.scheme()->name();
    const bool has_domain = parameters && parameter_use(name) != ParameterUse::never;
    return {name, has_domain ? std::optional(parameters->domain()) : std::nullopt, key.public_key(),
            settings.schedule,
            settings.keeper     ? PublicKey::keeper_mark()
            : settings.recovery ? std::optional(settings.recovery->fingerprint())
                                : std::nullopt};
}

}  // namespace fsig
