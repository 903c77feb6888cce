#include <fmt/format.h>
#include <sodium.h>

#include <array>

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

}  // namespace

Contests leaf_contests(unsigned depth) {
    Contests contests;
    const auto add = [&](const std::string& scheme, std::uint64_t period, double cold,
                         double kept) {
        const auto key = [=] { return key_in_period(scheme, period); };
        const auto bare_sign = [] {
            return Entrant{{}, [bare = Bare()]() mutable { bare.sign(); }};
        };
        const auto bare_verify = [] { return Entrant{{}, [bare = Bare()] { bare.verify(); }}; };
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
    return contests;
}

}  // namespace bench
