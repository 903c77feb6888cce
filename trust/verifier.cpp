#include "fsig/verifier.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "src/fail.hpp"

namespace fsig {

using detail::fail;

namespace {

const Digest& fingerprint_of(const TrustedKey& trusted) {
    return trusted.key.fingerprint();
}

void cut_off(TrustedKey& trusted, Period cutoff) {
    trusted.cutoff = std::min(cutoff, trusted.cutoff.value_or(cutoff));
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
            if (options.before) cut_off(trusted, trusted.key.period_of(*options.before));
        };
        name.empty() ? check() : with_context(name, check);
    }
    std::set<std::pair<Digest, Digest>> successions;
    for (const auto& revocations : {keys.revocations(), std::span(options.revocations)}) {
        for (const Revocation& revocation : revocations) {
            keys.check(revocation, options.allow_weak);
            const TrustedKey* found = find(revocation.fingerprint);
            if (found == nullptr) continue;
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

Verdict Verifier::judge(const TrustedKey& trusted, const Signature& genuine) const {
    if (genuine.labels.name_space != options_.name_space) return Verdict::other_namespace;
    if (trusted.cutoff && genuine.period >= *trusted.cutoff) return Verdict::after_cutoff;
    if (const auto& schedule = trusted.key.schedule()) {
        const auto latest = schedule->period_at(now(options_.clock) + max_clock_skew);
        if (!latest || genuine.period > *latest) return Verdict::from_future;
    }
    return Verdict::good;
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
        const std::vector<bool> genuine = trusted.key.raw_verifier().verify_many(claims);
        for (std::size_t j = 0; j < places.size(); ++j) {
            const Signature& signature = items[places[j]].signature;
            if (genuine[j]) results[places[j]] = {judge(trusted, signature), signature.period};
        }
    }
    return results;
}

}  // namespace fsig
