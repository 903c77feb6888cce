#include "reference/bridge.hpp"

#include <openssl/evp.h>

#include <memory>
#include <stdexcept>
#include <utility>

namespace paper {
namespace {

using Bytes = std::vector<std::uint8_t>;

std::size_t size_of(const ZZ& N) {
    return static_cast<std::size_t>(NTL::NumBytes(N));
}

Bytes number(std::uint64_t value, std::size_t size) {
    return to_bytes(NTL::conv<ZZ>(value), size);
}

Bytes field(const auto& content) {
    Bytes bytes = number(content.size(), 4);
    for (const auto byte : content) bytes.push_back(static_cast<std::uint8_t>(byte));
    return bytes;
}

Bytes label(std::string_view text) {
    return field(text);
}

Bytes hash(const EVP_MD* algorithm, std::size_t size, std::initializer_list<ByteView> pieces) {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
    EVP_DigestInit_ex(context.get(), algorithm, nullptr);
    for (const ByteView piece : pieces) EVP_DigestUpdate(context.get(), piece.data(), piece.size());
    Bytes digest(size);
    const int done = algorithm == EVP_shake256()
                         ? EVP_DigestFinalXOF(context.get(), digest.data(), size)
                         : EVP_DigestFinal_ex(context.get(), digest.data(), nullptr);
    if (done != 1) throw std::runtime_error("hashing failed");
    return digest;
}

}  // namespace

Elements split_elements(ByteView bytes, const ZZ& N) {
    Elements elements;
    for (; !bytes.empty(); bytes = bytes.subspan(size_of(N))) {
        elements.push_back(from_bytes(bytes.first(size_of(N))));
    }
    return elements;
}

PublicParameters decode_parameters(ByteView encoding) {
    const auto take = [&](std::size_t size) {
        return std::exchange(encoding, encoding.subspan(size)).first(size);
    };
    const auto take_number = [&](std::size_t size) {
        return NTL::conv<unsigned>(from_bytes(take(size)));
    };
    take(4);  // the domain's length
    const unsigned modulus_bits = take_number(2);
    const unsigned prime_bits = take_number(2);
    take(2);  // the challenge's size
    const Index T = (Index{2} << take_number(1)) - 2;
    const ZZ N = from_bytes(take((modulus_bits + 7) / 8));
    const Hash H = HashToPrime(prime_bits - 1, take(32 + (prime_bits + 7) / 8));
    take(1);  // the origin

    // g, Y and the current root come first, and each level ends with its w.
    const Elements stored = split_elements(encoding, N);
    std::size_t level = 1;
    const State state = SeqSetup(N, T, H, [&](Index first, Index /*last*/) {
        level = first == 1 ? 1 : level + 1;
        return Elements{stored[2 * level + 1]};
    });
    return {T, N, stored[1], prime_bits - 1, state};
}

ZZ proof_challenge(ByteView encoding) {
    const Bytes fingerprint =
        hash(EVP_sha256(), 32, {label("fsig parameters v1"), field(encoding)});
    const Bytes K = hash(EVP_shake256(), 64, {label("fsig proof challenge v1"), fingerprint});
    return HashToPrime(255, K)(1);
}

Elements decode_proof(ByteView encoding, const ZZ& N) {
    // The fingerprint, the count and the length come first.
    return split_elements(encoding.subspan(32 + 1 + 2), N);
}

Signature decode_signature(ByteView bytes, const ZZ& N) {
    return {from_bytes(bytes.first(size_of(N))), from_bytes(bytes.subspan(size_of(N)))};
}

Bytes key_id(std::string_view scheme, ByteView domain, ByteView public_key) {
    return hash(EVP_sha256(), 32,
                {label("fsig hw key v1"), field(scheme), field(domain), field(public_key)});
}

ro::Oracle challenge_oracle(Bytes id, const ZZ& N, unsigned challenge_bits) {
    return [id = std::move(id), size = size_of(N), challenge_bits](const ZZ& a, ByteView M,
                                                                   Index t) {
        const Bytes digest =
            hash(EVP_shake256(), (challenge_bits + 7) / 8,
                 {label("fsig hw-ro challenge v1"), id, number(t - 1, 8), to_bytes(a, size), M});
        return NTL::trunc_ZZ(from_bytes(digest), challenge_bits);
    };
}

Bytes message_digest(ByteView id, Index t, ByteView message) {
    return hash(EVP_sha256(), 32, {label("fsig hw-std message v1"), id, number(t - 1, 8), message});
}

}  // namespace paper
