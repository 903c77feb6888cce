#include "fsig/verifier.hpp"

#include "src/fail.hpp"

namespace fsig {

Verifier::Verifier(PublicKey key, VerifyOptions options)
    : key_(std::move(key)), options_(std::move(options)) {
    if (const auto weakness = key_.scheme()->weakness(); weakness && !options_.allow_weak) {
        detail::fail(Errc::weak, "the key is weak: {}", *weakness);
    }
}

Verification Verifier::verify(const Digest& data, const Signature& signature) const {
    return verify_many(std::array{SignedData{data, signature}}).front();
}

std::vector<Verification> Verifier::verify_many(std::span<const SignedData> items) const {
    std::vector<Verification> results(items.size());
    const std::string scheme = key_.scheme()->name();
    std::vector<std::size_t> places;
    std::vector<Bytes> statements;
    std::vector<Claim> claims;
    statements.reserve(items.size());
    for (std::size_t i = 0; i < items.size(); ++i) {
        const auto& [data, signature] = items[i];
        if (signature.fingerprint != key_.fingerprint()) {
            results[i].verdict = Verdict::other_key;
        } else if (signature.scheme == scheme) {
            statements.push_back(signature.statement(data));
            claims.push_back({signature.period, statements.back(), signature.raw});
            places.push_back(i);
        }
    }

    const std::vector<bool> genuine = key_.raw_verifier().verify_many(claims);
    for (std::size_t j = 0; j < places.size(); ++j) {
        if (!genuine[j]) continue;
        const Signature& signature = items[places[j]].signature;
        Verdict verdict = Verdict::good;
        if (signature.labels.name_space != options_.name_space) {
            verdict = Verdict::other_namespace;
        } else if (options_.before && signature.period >= *options_.before) {
            verdict = Verdict::after_cutoff;
        }
        results[places[j]] = {verdict, signature.period};
    }
    return results;
}

}  // namespace fsig
