#include <algorithm>
#include <variant>

#include "commands.hpp"
#include "json.hpp"

namespace cli {
namespace {

Json text_or_null(const std::optional<std::string>& text) {
    return text ? Json(*text) : Json();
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
    fields["weakness"] = text_or_null(domain.profile().weakness(domain.periods()));
    return fields;
}

Json describe_key(const fsig::PublicKey& key, std::optional<fsig::Period> period) {
    const fsig::Scheme& scheme = *key.scheme();
    Json fields{{"kind", period ? "secret-key" : "public-key"}, {"scheme", scheme.name()}};
    if (period) fields["period"] = period->value;
    fields["periods"] = scheme.periods().value;
    if (period) fields["periods_left"] = scheme.periods().value - period->value;
    fields["single_sign"] = scheme.single_sign();
    fields["fingerprint"] = fsig::to_hex(key.fingerprint());
    if (key.domain()) fields.update(sizes_of(*key.domain()));
    fields["weakness"] = text_or_null(scheme.weakness());
    return fields;
}

Json describe(const fsig::PublicKey& key) {
    return describe_key(key, std::nullopt);
}

Json describe(const fsig::SecretKeyInfo& key) {
    return describe_key(key.public_key, key.period);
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

void print_fields(const Json& fields) {
    for (const auto& [key, value] : fields.items()) {
        if (value.is_null()) continue;
        std::string label = key + ":";
        std::ranges::replace(label, '_', ' ');
        const std::string text = value.is_string()    ? value.get<std::string>()
                                 : value.is_boolean() ? (value.get<bool>() ? "yes" : "no")
                                                      : value.dump();
        if (!text.empty()) say("{:<16}{}", label, text);
    }
}

}  // namespace

Exit Inspect::run() const {
    const fsig::AnyFile content = fsig::read_any(input_path(file));
    if (public_key) {
        const auto* secret = std::get_if<fsig::SecretKeyInfo>(&content);
        const auto* key =
            secret != nullptr ? &secret->public_key : std::get_if<fsig::PublicKey>(&content);
        if (key == nullptr) wrong_usage("{}: this is not a key", file);
        print_verbatim(fsig::to_text(*key));
        return Exit::done;
    }
    const Json fields = std::visit([](const auto& object) { return describe(object); }, content);
    if (json) {
        print_json(fields);
    } else {
        print_fields(fields);
    }
    return Exit::done;
}

}  // namespace cli
