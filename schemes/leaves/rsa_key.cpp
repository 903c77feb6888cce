#include "schemes/leaves/rsa_key.hpp"

#include <gmp.h>

#include <algorithm>

#include "src/arith/integer.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/arith/secret_primality.hpp"
#include "src/arith/secret_sieve.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/kdf.hpp"
#include "src/os/key_work.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

enum Part : std::size_t { p, q, d_p, d_q, q_inverse };

constexpr std::array<Limb, 1> e{rsa_exponent};
/// For random candidates of 1024 bits and more, this many Miller-Rabin rounds leave an error
/// probability below 2^-128.
constexpr std::size_t rounds_for_a_prime = 8;

Numbers parts_of(ByteView secret) {
    const std::size_t each = secret.size() / rsa_secret_parts;
    Numbers parts(rsa_secret_parts, each / sizeof(Limb), Secrecy::secret);
    for (std::size_t i = 0; i < parts.size(); ++i) {
        from_big_endian(parts[i], secret.subspan(i * each, each));
    }
    return parts;
}

/// `number` mod `modulus`, in the low limbs of a copy.
Numbers reduced(LimbView number, LimbView modulus) {
    Numbers copy(1, number.size(), Secrecy::secret);
    std::ranges::copy(number, copy[0].begin());
    reduce(copy[0], modulus);
    return copy;
}

const SecretSieve& sieve_for(std::size_t bits) {
    static const SecretSieve shorter(SecretSieve::Kind::prime, limbs_for(1024), 1 << 14);
    static const SecretSieve longer(SecretSieve::Kind::prime, limbs_for(1536), 1 << 15);
    return bits == 1024 ? shorter : longer;
}

/// The first candidate that is prime and not 1 mod e. Candidates are unrelated hash values, so the
/// number of rejected candidates reveals nothing about the prime.
void derive_prime(LimbSpan out, ByteView seed, Part which) {
    const std::size_t bits = 64 * out.size();
    const SecretPrimality primality(bits);
    Numbers candidates(primality.lanes(), out.size(), Secrecy::secret);
    SecretBuffer bytes(bits / 8);
    for (std::uint32_t counter = 0;;) {
        KeyWork::pulse();
        for (const LimbSpan candidate : candidates.spans()) {
            do {
                kdf(bytes.span(), "fsig rsa prime v1",
                    {seed, Writer().u16(2 * bits).u8(which).u32(counter++).view()});
                from_big_endian(candidate, bytes.view());
                set_bit(candidate, bits - 1);
                set_bit(candidate, bits - 2);
                candidate[0] |= 3;
            } while (!sieve_for(bits).passes(candidate) ||
                     declassified(reduced(candidate, e)[0][0] == 1));
        }
        const PerLane<bool> passed = primality.pass_base_2(candidates.views());
        for (std::size_t i = 0; i < candidates.size(); ++i) {
            if (passed[i] && primality.passes_random_bases(candidates[i], rounds_for_a_prime)) {
                std::ranges::copy(candidates[i], out.begin());
                return;
            }
        }
    }
}

/// out = 1/e mod prime - 1, which is (1 + k (prime - 1)) / e for k = -1/(prime - 1) mod e.
void invert_exponent(LimbSpan out, LimbView prime) {
    static constexpr std::array<Limb, 1> e_minus_2{rsa_exponent - 2};
    const auto size = std::ssize(prime);
    Numbers work(2, prime.size() + 1, Secrecy::secret);
    const LimbSpan even = work[0].first(prime.size());
    std::ranges::copy(prime, even.begin());
    even[0] ^= 1;

    Numbers k(1, 1, Secrecy::secret);
    powers(Modulus(e, 17, Secrecy::open, portable_backend), k,
           std::array{LimbView(reduced(even, e)[0].first(1))}, e_minus_2);
    k[0][0] = rsa_exponent - k[0][0];
    multiply(work[1], even, k[0]);
    increment(work[1]);
    Numbers scratch(1, static_cast<std::size_t>(mpn_sec_div_qr_itch(size + 1, 1)), Secrecy::secret);
    static_cast<void>(
        mpn_sec_div_qr(out.data(), work[1].data(), size + 1, e.data(), 1, scratch[0].data()));
}

}  // namespace

void derive_rsa_secret(std::span<std::uint8_t> secret, ByteView seed, bool primes_only) {
    Numbers parts = parts_of(secret);
    const std::size_t bits = 64 * parts.width();
    derive_prime(parts[p], seed, p);
    derive_prime(parts[q], seed, q);
    if (!primes_only) {
        invert_exponent(parts[d_p], parts[p]);
        invert_exponent(parts[d_q], parts[q]);
        // p is 3 mod 4, so flipping a bit makes p - 2.
        Numbers exponent(1, parts.width(), Secrecy::secret);
        std::ranges::copy(parts[p], exponent[0].begin());
        exponent[0][0] ^= 2;
        secret_powers(Modulus(parts[p], bits, Secrecy::secret), std::array{parts[q_inverse]},
                      std::array{LimbView(parts[q])}, exponent.views(), bits);
    }
    for (std::size_t i = 0; i < parts.size(); ++i) {
        to_big_endian(secret.subspan(i * bits / 8, bits / 8), parts[i]);
    }
}

Bytes rsa_modulus(ByteView secret) {
    const Numbers parts = parts_of(secret);
    Numbers n(1, 2 * parts.width(), Secrecy::secret);
    multiply(n[0], parts[p], parts[q]);
    declassify(n[0]);  // the public key
    return public_bytes(n[0], n[0].size_bytes());
}

Bytes rsa_root(ByteView secret, ByteView modulus, ByteView value) {
    // A valid N is odd and of full length. If p * q equals such an N, then p and q are also odd and
    // of full length.
    if (!std::ranges::equal(rsa_modulus(secret), modulus) || modulus.front() < 0x80 ||
        modulus.back() % 2 == 0) {
        return {};
    }
    const Numbers parts = parts_of(secret);
    const std::size_t limbs = parts.width();
    Numbers whole(4, 2 * limbs, Secrecy::secret);
    const LimbSpan x = whole[0];
    const LimbSpan root = whole[1];
    const LimbSpan root_q = whole[2];
    const LimbSpan n = whole[3];
    from_big_endian(x, value);
    from_big_endian(n, modulus);

    const Modulus mod_p(parts[p], 64 * limbs, Secrecy::secret);
    const Modulus mod_q(parts[q], 64 * limbs, Secrecy::secret);
    Numbers h = mod_p.residues(1, Secrecy::secret);
    const auto root_mod = [&](const Modulus& prime, LimbSpan out, LimbView exponent) {
        Lanes lanes(prime, 1);
        secret_powers(lanes, {out}, {reduced(x, prime.value())[0].first(limbs)}, {exponent},
                      64 * limbs);
    };
    root_mod(mod_p, h[0], parts[d_p]);
    root_mod(mod_q, root_q.first(limbs), parts[d_q]);

    // Garner's formula: root = root_q + q * ((root_p - root_q) / q mod p).
    subtract_mod(h[0], h[0], reduced(root_q, parts[p])[0], parts[p]);
    multiply_mod(mod_p, h[0], h[0], parts[q_inverse]);
    multiply(root, h[0], parts[q]);
    add_mod(root, root, root_q, n);

    // A root that is wrong mod one prime would give the other away, so check before it is released.
    Numbers back(1, 2 * limbs, Secrecy::secret);
    powers(Modulus(n, 128 * limbs, Secrecy::open), back, std::array{LimbView(root)}, e);
    return declassified(equal(back[0], x)) ? public_bytes(root, value.size()) : Bytes();
}

}  // namespace fsig::detail
