#include <fmt/format.h>
#include <openssl/evp.h>
#include <sodium.h>

#include "bench/baselines/contest.hpp"

namespace bench {
namespace {

/// Ed25519 with nothing around it.
struct Bare {
    std::array<unsigned char, crypto_sign_PUBLICKEYBYTES> public_key{};
    std::array<unsigned char, crypto_sign_SECRETKEYBYTES> secret{};
    std::array<unsigned char, crypto_sign_BYTES> signature{};

    Bare() {
        require(sodium_init() >= 0 && crypto_sign_keypair(public_key.data(), secret.data()) == 0);
        sign();
    }
    void sign() {
        require(crypto_sign_detached(signature.data(), nullptr, message.data(), message.size(),
                                     secret.data()) == 0);
    }
    void verify() const {
        require(crypto_sign_verify_detached(signature.data(), message.data(), message.size(),
                                            public_key.data()) == 0);
    }
};

/// The compositions beside libsodium's Ed25519. Trees have this depth.
void add_compositions(Contests& contests, unsigned depth) {
    const auto add = [&](const std::string& scheme, std::uint64_t period, double cold,
                         double kept) {
        const auto key = [=] { return key_in_period(scheme, period); };
        const auto bare_sign = [] { return Entrant{[bare = Bare()]() mutable { bare.sign(); }}; };
        const auto bare_verify = [] { return Entrant{[bare = Bare()] { bare.verify(); }}; };
        contests.push_back(
            {scheme + " sign", "libsodium", 1.15, bare_sign, [=] { return signing_with(key()); }});
        contests.push_back({scheme + " verify", "libsodium", cold, bare_verify,
                            [=] { return verifying_for(key(), Memory::none); }});
        if (kept == 0) return;
        contests.push_back({scheme + " verify, certificate seen", "libsodium", kept, bare_verify,
                            [=] { return verifying_for(key(), Memory::kept); }});
    };
    add(fmt::format("isum({},ed25519)", depth), 5, 1.25, 0);
    add("mmm(ed25519)", std::uint64_t{1} << depth, 2.4, 1.3);
    add("hw-hybrid", 5, 0, 1.3);

    const std::string tree = fmt::format("isum({},ed25519)", depth - 4);
    contests.push_back({tree + " keygen, all cores", "one thread", 0,
                        [=] { return keygen_of(tree); }, [=] { return keygen_of(tree, 0); }});
}

/// kes-sum(6) beside the crate kes-summed-ed25519, from the library that kes-peer/ builds.
void add_kes(Contests& contests, const std::string& peer_library) {
    const auto peer = [&](const char* name, double operations = 1) {
        const auto function = reinterpret_cast<bool (*)()>(peer_function(peer_library, name));
        return [=] {
            require(function());  // its first call makes its key
            return Entrant{[=] { require(function()); }, operations};
        };
    };

    constexpr unsigned updates = 63;
    const auto key = [] { return key_in_period("kes-sum(6)", 0); };
    const auto whole_life = [key] {
        return Entrant{[first = key()] {
                           auto copy = fsig::SecretKey::load(first->scheme(), first->public_key(),
                                                             fsig::Period{0}, first->save().view());
                           while (copy.period().value < updates) copy.update();
                       },
                       updates};
    };
    const auto add = [&](const std::string& operation, double most, auto theirs, auto ours) {
        contests.push_back({"kes-sum(6) " + operation, "kes-summed-ed25519", most, theirs, ours});
    };
    add("keygen", 1, peer("kes_keygen"), [] { return keygen_of("kes-sum(6)"); });
    add("update, mean", 1, peer("kes_whole_life", updates), whole_life);
    add("sign", 1 / 1.8, peer("kes_sign"), [=] { return signing_with(key()); });
    add("verify", 1.2, peer("kes_verify"), [=] { return verifying_for(key(), Memory::none); });
}

/// An entrant whose operation is `count` calls of SHA-256's compression function, at the rate of
/// `openssl speed -evp sha256` on its longest input.
Entrant compressions(double count) {
    constexpr std::size_t blocks = 256;
    return {[data = fsig::Bytes(64 * blocks), hash = EVP_MD_fetch(nullptr, "SHA2-256", nullptr)] {
                fsig::Digest digest{};
                require(EVP_Digest(data.data(), data.size(), digest.data(), nullptr, hash,
                                   nullptr) == 1);
            },
            (blocks + 1) / count};
}

/// WOTS+ beside SHA-256, and the FROGs in period 2^depth beside their leaves.
void add_post_quantum(Contests& contests, unsigned depth) {
    const auto keygen = [&](const char* leaf, unsigned chains, unsigned w) {
        // With cached midstates, starting a chain takes two compressions and each step takes four.
        // Hashing the chain's end takes half a compression.
        const unsigned count = chains * (2 + 4 * (w - 1)) + chains / 2 + 4;
        contests.push_back({std::string(leaf) + " keygen", std::to_string(count) + " compressions",
                            w == 16 ? 0.6 : 0, [=] { return compressions(count); },
                            [=] { return keygen_of(leaf); }});
    };
    keygen("wots-sha256", 67, 16);
    keygen("wots-sha256-w4", 133, 4);

    const auto verify = [&](const char* scheme, const char* leaf) {
        contests.push_back({std::string(scheme) + " verify", "two leaf checks", 1.3,
                            [=] { return verifying_for_many(leaf, 0, 2); },
                            [=] { return verifying_for_many(scheme, std::uint64_t{1} << depth); }});
    };
    verify("frog", "wots-sha256");
    verify("frog-ml-dsa", "ml-dsa-44");
}

}  // namespace

Contests scheme_contests(const std::string& kes_peer, bool smoke) {
    Contests contests;
    add_compositions(contests, smoke ? 6 : 16);
    if (!kes_peer.empty()) add_kes(contests, kes_peer);
    add_post_quantum(contests, smoke ? 2 : 12);
#ifdef FSIG_WITH_BOTAN
    if (!smoke) std::ranges::move(xmss_contests(12), std::back_inserter(contests));
#endif
    return contests;
}

}  // namespace bench
