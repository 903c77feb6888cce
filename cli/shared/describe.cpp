#include "cli/shared/describe.hpp"

#include <algorithm>
#include <variant>

namespace cli {
namespace {

Json text_or_null(const std::optional<std::string>& text) {
    return text ? Json(*text) : Json();
}

Json time_or_null(const std::optional<fsig::Time>& time) {
    return time ? Json(fsig::to_text(*time)) : Json();
}

Json hex_or_null(const std::optional<fsig::Digest>& digest) {
    return digest ? Json(fsig::to_hex(*digest)) : Json();
}

Json exposure_or_null(bool unprotected, const fsig::PublicKey& key, fsig::Period period) {
    return unprotected ? Json(fsig::describe_exposure(key, period)) : Json();
}

Json schedule_of(const fsig::PublicKey& key) {
    const fsig::Schedule& schedule = *key.schedule();
    const auto end = schedule.start_of(key.scheme()->periods().end());
    const auto due = schedule.period_at(fsig::now());
    return {{"every", fsig::to_text(schedule.length)},
            {"every_seconds", schedule.length.count()},
            {"start", fsig::to_text(schedule.start)},
            {"end", time_or_null(end)},
            {"life_left", end ? Json(fsig::to_text(std::max(*end - fsig::now(), {}))) : Json()},
            {"clock_period", due ? Json(due->value) : Json()}};
}

Json sizes_of(const fsig::Domain& domain) {
    const fsig::Profile& profile = domain.profile();
    return {{"profile", profile.name()},
            {"modulus_bits", profile.modulus_bits},
            {"prime_bits", profile.prime_bits},
            {"challenge_bits", profile.challenge_bits},
            {"domain", fsig::to_hex(domain.fingerprint())}};
}

Json describe(const fsig::Parameters& parameters) {
    const fsig::Domain& domain = parameters.domain();
    Json fields{{"kind", "parameters"},
                {"periods", domain.periods().value},
                {"fingerprint", fsig::to_hex(parameters.fingerprint())}};
    fields.update(sizes_of(domain));
    fields["claimed_origin"] =
        parameters.origin() == fsig::Origin::own_modulus ? "trapdoor" : "given-modulus";
    fields["builtin"] = fsig::is_builtin(parameters);
    fields["weakness"] = text_or_null(domain.profile().weakness(domain.periods()));
    return fields;
}

Json describe(const fsig::SetupProof& proof) {
    return {{"kind", "setup-proof"},
            {"fingerprint", fsig::to_hex(proof.fingerprint)},
            {"verified", false}};
}

/// `period` is given if the secret key is being described.
Json describe(const fsig::PublicKey& key, std::optional<fsig::Period> period = {}) {
    const fsig::Scheme& scheme = *key.scheme();
    Json fields{{"kind", period ? "secret-key" : "public-key"}, {"scheme", scheme.name()}};
    if (period) fields["period"] = period->value;
    if (period) fields.update(period_bounds(key, *period));
    fields["periods"] = scheme.periods().value;
    if (period) fields["periods_left"] = scheme.periods().value - period->value;
    if (key.schedule()) fields.update(schedule_of(key));
    fields["single_sign"] = scheme.single_sign();
    fields["fingerprint"] = fsig::to_hex(key.fingerprint());
    fields["recovery"] = key.is_keeper() ? Json() : hex_or_null(key.recovery());
    if (key.is_keeper()) fields["keeper"] = true;
    if (key.domain()) {
        fields.update(sizes_of(*key.domain()));
        fields["builtin_domain"] = fsig::is_builtin(*key.domain());
    }
    fields["weakness"] = text_or_null(scheme.weakness());
    return fields;
}

Json describe(const fsig::SecretKeyInfo& key) {
    Json fields = describe(key.public_key, key.period);
    fields.update({{"passphrase", key.has_passphrase},
                   {"ratchet", key.ratchet ? Json(key.ratchet->string()) : Json()},
                   {"log", key.log},
                   {"manual", key.manual},
                   {"exposure", exposure_or_null(key.unprotected, key.public_key, key.period)}});
    return fields;
}

Json describe(const fsig::RatchetInfo& ratchet) {
    return {{"kind", "ratchet"},
            {"fingerprint", fsig::to_hex(ratchet.fingerprint)},
            {"changes", ratchet.changes}};
}

Json describe(const fsig::SealsInfo& seals) {
    return {
        {"kind", "seals"}, {"fingerprint", fsig::to_hex(seals.fingerprint)}, {"verified", false}};
}

Json describe(const fsig::LogCheckpoint& checkpoint) {
    return {{"kind", "log-checkpoint"},
            {"fingerprint", fsig::to_hex(checkpoint.fingerprint)},
            {"period", checkpoint.period.value},
            {"seal", fsig::to_hex(checkpoint.seal)}};
}

Json describe(const fsig::LogExcerptInfo& excerpt) {
    return {{"kind", "log-excerpt"},
            {"fingerprint", fsig::to_hex(excerpt.fingerprint)},
            {"first_period", excerpt.first.value},
            {"last_period", excerpt.last.value},
            {"bytes", excerpt.bytes},
            {"verified", false}};
}

Json describe(const fsig::KeyringInfo& keyring) {
    return {{"kind", "keyring"},
            {"pin", fsig::to_hex(keyring.pin)},
            {"version", keyring.version},
            {"draft", keyring.has_draft},
            {"verified", false}};
}

Json describe(const fsig::Revocation& revocation) {
    return {{"kind", "revocation"},
            {"fingerprint", fsig::to_hex(revocation.fingerprint)},
            {"cutoff", revocation.cutoff.value},
            {"successor", hex_or_null(revocation.successor)},
            {"comment", revocation.comment},
            {"signer", fsig::to_hex(revocation.signer.fingerprint())},
            {"scheme", revocation.signer.scheme()->name()},
            {"period", revocation.period.value},
            {"verified", false}};
}

Json describe(const fsig::Signature& signature) {
    return {{"kind", "signature"},
            {"scheme", signature.scheme},
            {"period", signature.period.value},
            {"fingerprint", fsig::to_hex(signature.fingerprint)},
            {"namespace", signature.labels.name_space},
            {"comment", signature.labels.comment},
            {"verified", false}};
}

}  // namespace

Json period_bounds(const fsig::PublicKey& key, fsig::Period period) {
    const auto& schedule = key.schedule();
    if (!schedule || period >= key.scheme()->periods().end()) return Json::object();
    return {{"period_start", time_or_null(schedule->start_of(period))},
            {"period_end", time_or_null(schedule->start_of(fsig::Period{period.value + 1}))}};
}

Json description_of(const fsig::AnyFile& content) {
    return std::visit([](const auto& object) { return describe(object); }, content);
}

Json description_of(const fsig::RatchetStatus& status) {
    return {{"ratchet_file", status.file.empty() ? Json() : Json(status.file.string())},
            {"old_copies_dead_since", time_or_null(status.old_copies_dead_since)},
            {"unbound_until", time_or_null(status.unbound_until)},
            {"step_put_off", status.step_put_off},
            {"ratchet_problem", text_or_null(status.problem)}};
}

void add_ratchet_of(const std::string& key_file, Json& fields) {
    if (const auto status = fsig::read_ratchet_status(key_file))
        fields.update(description_of(*status));
}

Json description_of_key_file(const std::string& file) {
    Json fields = description_of(fsig::read_secret_key_info(file));
    add_ratchet_of(file, fields);
    return fields;
}

Json description_of(const fsig::KeyringVersion& version) {
    return {{"pin", fsig::to_hex(version.pin)},
            {"version", version.number},
            {"date", fsig::to_text(version.date)},
            {"expires", time_or_null(version.expires)}};
}

void add_version_of(const fsig::Keyring& keyring, Json& result) {
    if (const auto& version = keyring.version()) result["keyring"] = description_of(*version);
}

void print_version_of(const fsig::Keyring& keyring) {
    if (const auto& version = keyring.version()) say("  keyring: {}", version->text());
}

Json description_of(const fsig::AgentStatus& status) {
    Json fields = describe(status.public_key, status.key.period);
    fields["kind"] = "agent";
    fields["namespaces"] = status.namespaces.empty() ? Json() : Json(status.namespaces);
    // A rate that was set by hand is printed as the whole number that it is.
    const double pace = status.key.periods_per_minute;
    fields["periods_per_minute"] = pace == 0 ? Json()
                                   : pace == status.periods_per_minute
                                       ? Json(status.periods_per_minute)
                                       : Json(pace);
    fields["exposure"] =
        exposure_or_null(status.key.unprotected, status.public_key, status.key.period);
    return fields;
}

}  // namespace cli
