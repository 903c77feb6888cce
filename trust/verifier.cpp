#include "fsig/verifier.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "formats/helpers.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

const Digest& fingerprint_of(const TrustedKey& trusted) {
    return trusted.key.fingerprint();
}

void cut_off(TrustedKey& trusted, Period cutoff) {
    trusted.cutoff = std::min(cutoff, trusted.cutoff.value_or(cutoff));
}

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

Verifier::Verifier(const Keyring& keys, const VerifyOptions& options)
    : keyring_(keys), options_(options) {
    for (const auto& [name, key] : keys.keys()) {
        TrustedKey& trusted = keys_.emplace_back(TrustedKey{.key = key, .name = name});
        const auto check = [&] {
            if (const auto weakness = trusted.key.scheme()->weakness();
                weakness && !options.allow_weak)
                fail(Errc::weak, "the key is weak: {}", *weakness);
            // A key that signs nothing, such as a keeper's, need not know of times.
            const KeyRules* const rules = keys.rules_of(trusted.key.fingerprint());
            if (rules != nullptr && rules->before) cut_off(trusted, *rules->before);
            if (options.before && (rules == nullptr || !rules->namespaces.empty()))
                cut_off(trusted, trusted.key.period_of(*options.before));
        };
        name.empty() ? check() : with_context(name, check);
    }
    std::set<std::pair<Digest, Digest>> successions;
    for (const auto& revocations : {keys.revocations(), std::span(options.revocations)}) {
        for (const Revocation& revocation : revocations) {
            keys.check(revocation, options.allow_weak);
            const TrustedKey* found = find(revocation.fingerprint);
            if (found == nullptr || !keys.heeds(revocation)) continue;
            TrustedKey& trusted = keys_[static_cast<std::size_t>(found - keys_.data())];
            cut_off(trusted, revocation.cutoff);
            if (revocation.successor &&
                successions.emplace(revocation.fingerprint, *revocation.successor).second)
                trusted.successors.push_back(*revocation.successor);
        }
    }
}

const TrustedKey* Verifier::find(const Digest& fingerprint) const {
    const auto found = std::ranges::lower_bound(keys_, fingerprint, {}, fingerprint_of);
    return found != keys_.end() && fingerprint_of(*found) == fingerprint ? &*found : nullptr;
}

Verdict Verifier::judge(const TrustedKey& trusted, const Signature& genuine,
                        const std::optional<Digest>& vouch) const {
    if (genuine.labels.name_space != options_.name_space) return Verdict::other_namespace;
    const KeyRules* const rules = keyring_.rules_of(trusted.key.fingerprint());
    if (rules != nullptr && !std::ranges::binary_search(rules->namespaces, options_.name_space))
        return Verdict::not_allowed;
    // The keyring cannot vouch against the verifier's own cutoff.
    const bool is_vouched = rules != nullptr && vouch &&
                            std::ranges::binary_search(rules->vouched, *vouch) &&
                            !is_past_given_cutoff(trusted, genuine.period);
    if (trusted.cutoff && genuine.period >= *trusted.cutoff && !is_vouched)
        return Verdict::after_cutoff;
    if (const auto& schedule = trusted.key.schedule()) {
        const auto latest = schedule->period_at(now(options_.clock) + max_clock_skew);
        if (!latest || genuine.period > *latest) return Verdict::from_future;
    }
    return staleness() ? Verdict::stale_keyring : Verdict::good;
}

bool Verifier::is_past_given_cutoff(const TrustedKey& trusted, Period period) const {
    if (options_.before && period >= trusted.key.period_of(*options_.before)) return true;
    // Only a revocation that was given can be earlier than the keyring's own cutoff.
    return trusted.cutoff && period >= *trusted.cutoff &&
           trusted.cutoff != keyring_.cutoff_of(trusted.key.fingerprint()) &&
           std::ranges::any_of(options_.revocations, [&](const Revocation& each) {
               return each.fingerprint == trusted.key.fingerprint() &&
                      each.cutoff == trusted.cutoff;
           });
}

std::optional<std::string> Verifier::staleness() const {
    const auto& version = keyring_.version();
    if (!version || options_.allow_stale || !version->is_stale_at(now(options_.clock)))
        return std::nullopt;
    return formatted("the keyring, {}, expired at {}, so it may lack a cutoff; get a newer version",
                     version->text(), to_text(version->expires.value()));
}

Verification Verifier::verify(const Digest& data, const Signature& signature) const {
    return verify_many(std::array{SignedData{data, signature}}).front();
}

std::vector<Verification> Verifier::verify_many(std::span<const SignedData> items) const {
    std::vector<Verification> results(items.size(), {Verdict::other_key});
    std::map<const TrustedKey*, std::vector<std::size_t>> by_key;
    for (std::size_t i = 0; i < items.size(); ++i) {
        if (const TrustedKey* key = find(items[i].signature.fingerprint)) by_key[key].push_back(i);
    }
    for (const auto& [key, its_items] : by_key) {
        const TrustedKey& trusted = *key;
        const std::string scheme = trusted.key.scheme()->name();
        std::vector<std::size_t> places;
        std::vector<Bytes> statements;
        std::vector<Claim> claims;
        statements.reserve(its_items.size());
        for (const std::size_t i : its_items) {
            const auto& [data, signature] = items[i];
            results[i].verdict = Verdict::invalid;
            if (signature.scheme != scheme) continue;
            statements.push_back(signature.statement(data));
            claims.push_back({signature.period, statements.back(), signature.raw});
            places.push_back(i);
        }
        const std::vector<bool> genuine = with_context(trusted.name, [&] {
                                              return &trusted.key.raw_verifier();
                                          })->verify_many(claims);
        for (std::size_t j = 0; j < places.size(); ++j) {
            const Signature& signature = items[places[j]].signature;
            if (!genuine[j]) continue;
            const auto vouch =
                trusted.name.empty() ? std::nullopt : std::optional(hash_bytes(statements[j]));
            results[places[j]] = {judge(trusted, signature, vouch), signature.period, vouch};
        }
    }
    return results;
}

std::string_view name_of(Verdict verdict) {
    return std::array{"invalid",      "other-key",   "other-namespace", "not-allowed",
                      "after-cutoff", "from-future", "stale-keyring",   "good"}
        .at(static_cast<std::size_t>(verdict));
}

std::optional<Digest> Verifier::predecessor_of(const Digest& fingerprint) const {
    for (const auto& revocations :
         {keyring_.whole().revocations(), std::span(options_.revocations)}) {
        const auto found = std::ranges::find_if(revocations, [&](const Revocation& each) {
            return each.successor == fingerprint && keyring_.heeds(each);
        });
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

std::string Verifier::explain(const Signature& signature, const Verification& result) const {
    const TrustedKey* trusted = find(signature.fingerprint);
    std::string words = explain(signature, result.verdict);
    if (result.verdict == Verdict::after_cutoff && result.vouch && trusted != nullptr &&
        !is_past_given_cutoff(*trusted, signature.period))
        words += formatted("; if it is honest work, the keyring can list it in `vouched`, as {}",
                           to_hex(*result.vouch));
    return words;
}

std::string Verifier::explain(const Signature& signature, Verdict verdict) const {
    const TrustedKey* trusted = find(signature.fingerprint);
    if (trusted == nullptr) return explain_other_key(signature);
    const std::string by = trusted->name.empty() ? "" : " by " + trusted->name;
    const std::string period = describe_period(trusted->key, signature.period);
    const KeyRules* const rules = keyring_.rules_of(signature.fingerprint);
    switch (verdict) {
    case Verdict::good:
        return formatted("good signature{}, {}", by, period);
    case Verdict::after_cutoff:
        return formatted(
            "NOT TRUSTED: signed{} in {}, which is not before {}, the cutoff that {}", by, period,
            trusted->cutoff.value_or(signature.period).value,
            options_.before && trusted->key.period_of(*options_.before) == trusted->cutoff
                ? "was given"
            : rules != nullptr && rules->before == trusted->cutoff ? "the keyring's policy sets"
                                                                   : "a revocation sets");
    case Verdict::not_allowed:
        return formatted(
            "NOT ALLOWED: signed{} in {}, but the keyring's policy does not let that key sign for "
            "{}",
            by, period,
            signature.labels.name_space.empty() ? "the empty namespace, \"\""
                                                : describe_namespace(signature.labels.name_space));
    case Verdict::stale_keyring:
        return formatted("STALE KEYRING: signed{} in {}, but {}", by, period,
                         staleness().value_or("the keyring has expired"));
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
