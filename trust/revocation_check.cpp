#include "fsig/revocation.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

void Revocation::check(const PublicKey& key, bool allow_weak) const {
    const auto wrong = [](const std::string& why) {
        fail(Errc::bad_revocation, "the revocation is invalid: {}", why);
    };
    if (fingerprint != key.fingerprint()) wrong("it is about another key, " + to_hex(fingerprint));
    const bool own = signer.fingerprint() == fingerprint;
    if (!own && signer.fingerprint() != key.recovery())
        wrong("it is signed by neither the key nor its recovery key");
    if (const auto weakness = signer.scheme()->weakness(); weakness && !allow_weak)
        fail(Errc::weak, "the revocation's signer is weak: {}", *weakness);
    if (!signer.raw_verifier().verify(period, statement(), raw))
        wrong("its signature does not verify");
    if (own && cutoff < period) {
        wrong(formatted("the key itself signed it in period {}, and so cannot disown period {}",
                        period.value, cutoff.value));
    }
    if (own && successor) wrong("only a recovery key can name a successor");
}

}  // namespace fsig
