#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "reference/sequencer.hpp"

/// The signature schemes of Hohenberger and Waters' paper, in NTL: section 6 (hw-ro) and section 7
/// (hw-std).
namespace paper {

using ByteView = std::span<const std::uint8_t>;

ZZ from_bytes(ByteView big_endian);
std::vector<std::uint8_t> to_bytes(const ZZ& value, std::size_t size);

/// H_K for primes of lambda + 1 bits. K is K' then c, and F is AES-256 as docs/format.md has it.
Hash HashToPrime(unsigned lambda, ByteView K);

struct PublicParameters {
    Index T = 0;
    ZZ N;
    ZZ Y;
    unsigned lambda = 0;
    State state;  ///< of length 1, which holds H
};

/// Runs the setup with the trapdoor, that is, with the factors of N. Each e_j is found once and
/// multiplied into its own level's product, since following the paper's count of 2T lg T products
/// would make a slower baseline.
PublicParameters Setup(unsigned modulus_bits, unsigned lambda, Index T, ByteView K);

struct SecretKey {
    State state;
    ZZ e;
    Index t = 1;
};

struct KeyPair {
    Elements pk;  ///< U, or U_0 to U_k and then U~
    SecretKey sk;
};

struct Signature {
    ZZ sigma1;
    ZZ sigma2;
};

/// `len` is 1 in section 6, and k + 2 in section 7. The second form takes the secret exponents u
/// instead of drawing them at random.
KeyPair KeyGen(const PublicParameters& pp, std::size_t len);
KeyPair KeyGen(const PublicParameters& pp, const Elements& u);
void Update(SecretKey& sk);

namespace ro {

using Oracle = std::function<ZZ(const ZZ& a, ByteView M, Index t)>;

Signature Sign(const PublicParameters& pp, const Oracle& G, const SecretKey& sk, ByteView M);
bool Verify(const PublicParameters& pp, const Oracle& G, const Elements& pk, ByteView M, Index t,
            const Signature& sigma);

}  // namespace ro

/// M has 256 bits, and f(lambda) = 2^ell.
namespace standard {

Signature Sign(const PublicParameters& pp, const SecretKey& sk, ByteView M);
bool Verify(const PublicParameters& pp, const Elements& pk, ByteView M, Index t,
            const Signature& sigma);

}  // namespace standard

}  // namespace paper
