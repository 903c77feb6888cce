#include <algorithm>

#include "formats/helpers.hpp"
#include "fsig/verifier.hpp"
#include "src/format.hpp"

namespace fsig {

using detail::formatted;

namespace {

/// Visible characters can look alike too, such as a Latin and a Cyrillic "e". So if two names first
/// differ outside ASCII, this says where.
std::string first_difference(std::string_view a, std::string_view b) {
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    if (in_a == a.end() || in_b == b.end() || ((*in_a | *in_b) & 0x80) == 0) return "";
    return formatted("; they differ at byte {}", in_a - a.begin() + 1);
}

std::string describe_namespace(const std::string& name) {
    return name.empty() ? "no namespace" : "namespace '" + name + "'";
}

}  // namespace

std::string_view name_of(Verdict verdict) {
    return std::array{"invalid",      "other-key",   "other-namespace",
                      "after-cutoff", "from-future", "good"}
        .at(static_cast<std::size_t>(verdict));
}

std::optional<Digest> Verifier::predecessor_of(const Digest& fingerprint) const {
    for (const auto& revocations :
         {keyring_.whole().revocations(), std::span(options_.revocations)}) {
        const auto found = std::ranges::find(revocations, fingerprint, &Revocation::successor);
        if (found != revocations.end()) return found->fingerprint;
    }
    return std::nullopt;
}

std::string Verifier::explain_other_key(const Signature& signature) const {
    const Keyring whole = keyring_.whole();
    const auto name = [&](const Digest& key) {
        const NamedKey* member = whole.find(key);
        return member != nullptr && !member->name.empty() ? member->name : to_hex(key);
    };
    const auto old = predecessor_of(signature.fingerprint);
    return formatted(
        "UNTRUSTED KEY: not checked, since it claims period {} of another key, {}, which is {}{}",
        signature.period.value, name(signature.fingerprint),
        whole.find(signature.fingerprint) != nullptr ? "not the chosen signer"
        : keys_[0].name.empty()                      ? "not trusted"
                                                     : "not in the keyring",
        old ? formatted("; the recovery key of {} named it as the successor, but it is trusted "
                        "only once you accept it",
                        name(*old))
            : "");
}

std::string Verifier::explain(const Signature& signature, Verdict verdict) const {
    const TrustedKey* trusted = find(signature.fingerprint);
    if (trusted == nullptr) return explain_other_key(signature);
    const std::string by = trusted->name.empty() ? "" : " by " + trusted->name;
    const std::string period = describe_period(trusted->key, signature.period);
    switch (verdict) {
    case Verdict::good:
        return formatted("good signature{}, {}", by, period);
    case Verdict::after_cutoff:
        return formatted(
            "NOT TRUSTED: signed{} in {}, which is not before {}, the cutoff that {}", by, period,
            trusted->cutoff.value_or(signature.period).value,
            options_.before && trusted->key.period_of(*options_.before) == trusted->cutoff
                ? "was given"
                : "a revocation sets");
    case Verdict::from_future:
        return formatted("NOT TRUSTED: signed{} in {}, which is in the future", by, period);
    case Verdict::other_namespace:
        return formatted(
            "OTHER NAMESPACE: the signature{} is genuine, but it was made in period {} for {}, and "
            "checked for {}{}",
            by, signature.period.value, describe_namespace(signature.labels.name_space),
            describe_namespace(options_.name_space),
            first_difference(signature.labels.name_space, options_.name_space));
    case Verdict::other_key:
    case Verdict::invalid:
        break;
    }
    return formatted(
        "BAD signature: it claims period {}, but the file or the signature has been changed",
        signature.period.value);
}

}  // namespace fsig
