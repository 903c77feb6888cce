#include "cli/shared/verdicts.hpp"

#include <algorithm>

#include "cli/shared/key_messages.hpp"

namespace cli {

namespace {

/// Visible characters can look alike too, such as a Latin and a Cyrillic "e". So if two names first
/// differ outside ASCII, this says where.
std::string first_difference(std::string_view a, std::string_view b) {
    const auto [in_a, in_b] = std::ranges::mismatch(a, b);
    if (in_a == a.end() || in_b == b.end() || ((*in_a | *in_b) & 0x80) == 0) return "";
    return fmt::format("; they differ at byte {}", in_a - a.begin() + 1);
}

std::string explain_untrusted_key(const Trust& trust, const fsig::Signature& signature) {
    const auto name = trust.name_of(signature.fingerprint);
    std::string text =
        fmt::format("not checked, since it claims period {} of another key, {}, which is {}",
                    signature.period.value, name.value_or(fsig::to_hex(signature.fingerprint)),
                    name            ? "not the --signer"
                    : trust.keyring ? "not in the keyring"
                                    : "not trusted");
    if (const auto old = predecessor_of(trust, signature.fingerprint)) {
        text += fmt::format(
            "; the recovery key of {} named it as the successor, but it is trusted only once you "
            "accept it",
            trust.name_of(*old).value_or(fsig::to_hex(*old)));
    }
    return text;
}

}  // namespace

std::optional<fsig::Digest> predecessor_of(const Trust& trust, const fsig::Digest& fingerprint) {
    for (const std::span<const fsig::Revocation> revocations :
         {std::span<const fsig::Revocation>(trust.options.revocations),
          trust.keyring ? trust.keyring->revocations() : std::span<const fsig::Revocation>()}) {
        const auto found =
            std::ranges::find(revocations, fingerprint, &fsig::Revocation::successor);
        if (found != revocations.end()) return found->fingerprint;
    }
    return std::nullopt;
}

Outcome outcome_of(const Trust& trust, const fsig::TrustedKey* trusted,
                   const fsig::Signature& signature, fsig::Verdict verdict) {
    const std::uint64_t period = signature.period.value;
    const auto quoted = [](const std::string& name) {
        return name.empty() ? "no namespace" : "namespace '" + name + "'";
    };
    const auto signer = trust.name_of(signature.fingerprint);
    const std::string by = signer ? " by " + *signer : "";
    switch (verdict) {
    case fsig::Verdict::good:
        return {Exit::done, "good", ""};
    case fsig::Verdict::after_cutoff: {
        const auto& before = trust.options.before;
        const bool by_flag = before && trusted->key.period_of(*before) == trusted->cutoff;
        return {Exit::untrusted, "after-cutoff",
                fmt::format(
                    "NOT TRUSTED: signed{} in {}, which is not before {}, the cutoff that {} sets",
                    by, describe_period(trusted->key, signature.period), trusted->cutoff->value,
                    by_flag ? "--before" : "a revocation")};
    }
    case fsig::Verdict::from_future:
        return {Exit::untrusted, "from-future",
                fmt::format("NOT TRUSTED: signed{} in {}, which is in the future", by,
                            describe_period(trusted->key, signature.period))};
    case fsig::Verdict::other_namespace:
        return {
            Exit::not_verified, "other-namespace",
            fmt::format("OTHER NAMESPACE: the signature{} is genuine, but it was made in period {} "
                        "for {}, and checked for {}{}",
                        by, period, quoted(signature.labels.name_space),
                        quoted(trust.options.name_space),
                        first_difference(signature.labels.name_space, trust.options.name_space))};
    case fsig::Verdict::other_key:
        return {Exit::not_verified, "other-key",
                "UNTRUSTED KEY: " + explain_untrusted_key(trust, signature)};
    case fsig::Verdict::invalid:
        break;
    }
    return {Exit::not_verified, "invalid",
            fmt::format("BAD signature: it claims period {}, but the file or the signature has "
                        "been changed",
                        period)};
}

}  // namespace cli
