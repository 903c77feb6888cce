#include <botan/auto_rng.h>
#include <botan/pubkey.h>
#include <botan/xmss.h>

#include "bench/baselines/contest.hpp"

namespace bench {
namespace {

/// Botan's smallest tree, of 1024 signatures, which is its quickest at everything.
struct Xmss {
    Botan::AutoSeeded_RNG random;
    Botan::XMSS_PrivateKey key{Botan::XMSS_Parameters::XMSS_SHA2_10_256, random};

    fsig::Bytes sign() {
        return Botan::PK_Signer(key, random, "")
            .sign_message(message.data(), message.size(), random);
    }
};

Entrant verifying() {
    const auto xmss = std::make_shared<Xmss>();
    const std::vector signatures{xmss->sign(), xmss->sign(), xmss->sign(), xmss->sign()};
    return {[=] {
                for (const fsig::Bytes& signature : signatures) {
                    require(Botan::PK_Verifier(xmss->key, "")
                                .verify_message(message.data(), message.size(), signature.data(),
                                                signature.size()));
                }
            },
            static_cast<double>(signatures.size())};
}

}  // namespace

Contests xmss_contests(unsigned depth) {
    const char* peer = "Botan XMSS-SHA2_10_256";
    const std::uint64_t period = std::uint64_t{1} << depth;
    return {
        {"frog keygen", peer, 1, [] { return Entrant{[] { Xmss(); }}; },
         [] { return keygen_of("frog"); }},
        {"frog sign and update", peer, 1,
         [] { return Entrant{[xmss = std::make_shared<Xmss>()] { xmss->sign(); }}; },
         [=] { return signing_with(key_in_period("frog", period)); }},
        {"frog verify", peer, 2, verifying, [=] { return verifying_for_many("frog", period); }}};
}

}  // namespace bench
