#include "reference/schemes.hpp"

#include <openssl/evp.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <stdexcept>

namespace paper {

using NTL::MulMod;
using NTL::PowerMod;

ZZ from_bytes(ByteView big_endian) {
    const std::vector<std::uint8_t> reversed(big_endian.rbegin(), big_endian.rend());
    return NTL::ZZFromBytes(reversed.data(), std::ssize(reversed));
}

std::vector<std::uint8_t> to_bytes(const ZZ& value, std::size_t size) {
    std::vector<std::uint8_t> bytes(size);
    NTL::BytesFromZZ(bytes.data(), value, std::ssize(bytes));
    std::ranges::reverse(bytes);
    return bytes;
}

Hash HashToPrime(unsigned lambda, ByteView K) {
    const std::shared_ptr<EVP_CIPHER_CTX> aes(EVP_CIPHER_CTX_new(), EVP_CIPHER_CTX_free);
    if (EVP_EncryptInit_ex(aes.get(), EVP_aes_256_ecb(), nullptr, K.data(), nullptr) != 1) {
        throw std::runtime_error("AES failed");
    }
    const auto F = [aes, blocks = lambda / 128 + 1](Index t, Index i, ZZ& out) {
        std::array<std::uint8_t, 208> bytes{};  // for up to 1,663 bits
        for (std::size_t block = 0; block < blocks; ++block) {
            for (std::size_t j = 0; j < 8; ++j) {
                bytes[16 * block + j] = static_cast<std::uint8_t>(t >> (56 - 8 * j));
                bytes[16 * block + 8 + j] =
                    static_cast<std::uint8_t>((i << 32 | block) >> (56 - 8 * j));
            }
        }
        int size = static_cast<int>(16 * blocks);
        EVP_EncryptUpdate(aes.get(), bytes.data(), &size, bytes.data(), size);
        std::reverse(bytes.begin(), bytes.begin() + size);
        NTL::ZZFromBytes(out, bytes.data(), size);
    };
    return [F, lambda, c = from_bytes(K.subspan(32))](Index t) {
        ZZ y;
        for (Index i = 0;; ++i) {
            F(t, i, y);
            y ^= c;
            NTL::trunc(y, y, lambda);
            NTL::SetBit(y, lambda);
            NTL::SetBit(y, 0);
            if (NTL::ProbPrime(y) != 0) return y;
        }
    };
}

PublicParameters Setup(unsigned modulus_bits, unsigned lambda, Index T, ByteView K) {
    const ZZ p = 2 * NTL::GenGermainPrime_ZZ(modulus_bits / 2 - 1) + 1;
    const ZZ q = 2 * NTL::GenGermainPrime_ZZ(modulus_bits / 2 - 1) + 1;
    const ZZ N = p * q;
    const ZZ phi = (p - 1) * (q - 1);
    const ZZ g = NTL::SqrMod(NTL::RandomBnd(N), N);
    const Hash H = HashToPrime(lambda, K);

    // Index j lies in [2^i - 1, 2^(i+1) - 2] for this i.
    const auto level_of = [](Index j) {
        return static_cast<std::size_t>(std::bit_width(j + 1)) - 1;
    };
    Elements products(level_of(T) + 1, ZZ(1));
    for (Index j = 1; j <= T; ++j) {
        ZZ& product = products[level_of(j)];
        MulMod(product, product, H(j) % phi, phi);
    }
    const auto power_without = [&](std::size_t level) {
        ZZ E(1);
        for (std::size_t i = 1; i < products.size(); ++i) {
            if (i != level) E = MulMod(E, products[i], phi);
        }
        return PowerMod(g, E, N);
    };
    return {T, N, power_without(0), lambda, SeqSetup(N, T, H, [&](Index first, Index /*last*/) {
                return Elements{power_without(level_of(first))};
            })};
}

KeyPair KeyGen(const PublicParameters& pp, std::size_t len) {
    Elements u(len);
    for (ZZ& each : u) each = NTL::RandomBnd(pp.N) + 1;
    return KeyGen(pp, u);
}

KeyPair KeyGen(const PublicParameters& pp, const Elements& u) {
    // All of section 7's generators are the same g.
    State state = pp.state;
    state.current = Elements(u.size(), state.current[0]);
    for (auto& level : state.S) {
        for (Tuple& tuple : level) tuple.w = Elements(u.size(), tuple.w[0]);
    }
    KeyPair pair{{}, {SeqShift(state, u), state.H(1), 1}};
    for (const ZZ& each : u) pair.pk.push_back(PowerMod(pp.Y, each, pp.N));
    return pair;
}

void Update(SecretKey& sk) {
    SeqUpdate(sk.state);
    sk.e = sk.state.H(++sk.t);
}

Signature ro::Sign(const PublicParameters& pp, const Oracle& G, const SecretKey& sk, ByteView M) {
    const ZZ s = SeqCurrent(sk.state)[0];
    const ZZ r = NTL::RandomBnd(pp.N);
    const ZZ sigma2 = G(PowerMod(r, sk.e, pp.N), M, sk.t);
    return {MulMod(r, PowerMod(s, sigma2, pp.N), pp.N), sigma2};
}

bool ro::Verify(const PublicParameters& pp, const Oracle& G, const Elements& pk, ByteView M,
                Index t, const Signature& sigma) {
    const ZZ sigma1 = sigma.sigma1 % pp.N;
    if (NTL::IsZero(sigma1) != 0) return false;
    const ZZ e = pp.state.H(t);
    const ZZ a = MulMod(PowerMod(sigma1, e, pp.N),
                        NTL::InvMod(PowerMod(pk[0], sigma.sigma2, pp.N), pp.N), pp.N);
    return (G(a, M, t) == sigma.sigma2) != 0;
}

namespace {

ZZ largest_r(const PublicParameters& pp, std::size_t k) {
    return NTL::power2_ZZ(pp.lambda) - NTL::power2_ZZ(static_cast<long>(256 / k));
}

/// x_0 * x~^r * the product of x_j^m_j, for the roots or the public elements x.
ZZ combine(const Elements& x, const ZZ& r, ByteView M, const ZZ& N) {
    const std::size_t k = x.size() - 2;
    const auto ell = static_cast<long>(256 / k);
    const ZZ whole = from_bytes(M);
    ZZ product = MulMod(x[0], PowerMod(x[k + 1], r, N), N);
    for (std::size_t j = 1; j <= k; ++j) {
        const ZZ m = NTL::trunc_ZZ(whole >> (static_cast<long>(k - j) * ell), ell);
        product = MulMod(product, PowerMod(x[j], m, N), N);
    }
    return product;
}

}  // namespace

Signature standard::Sign(const PublicParameters& pp, const SecretKey& sk, ByteView M) {
    const Elements s = SeqCurrent(sk.state);
    const ZZ r = NTL::RandomBnd(largest_r(pp, s.size() - 2) + 1);
    return {combine(s, r, M, pp.N), r};
}

bool standard::Verify(const PublicParameters& pp, const Elements& pk, ByteView M, Index t,
                      const Signature& sigma) {
    const ZZ e = pp.state.H(t);
    return (sigma.sigma2 >= 0) != 0 && (sigma.sigma2 <= largest_r(pp, pk.size() - 2)) != 0 &&
           (PowerMod(sigma.sigma1 % pp.N, e, pp.N) == combine(pk, sigma.sigma2, M, pp.N)) != 0;
}

}  // namespace paper
