#include "sequencer/primes/candidates.hpp"

#include <endian.h>

namespace fsig::detail {
namespace {

constexpr std::size_t aes_key_bytes = 32;

const EVP_CIPHER* aes_256() {
    static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "AES-256-ECB", nullptr);
    return cipher;
}

}  // namespace

AesCandidates::AesCandidates(unsigned bits, ByteView key)
    : bits_(bits), mask_(limbs_for(bits)), cipher_(EVP_CIPHER_CTX_new()) {
    from_big_endian(mask_, key.subspan(aes_key_bytes));
    check_openssl(
        cipher_ && EVP_EncryptInit_ex2(cipher_.get(), aes_256(), key.data(), nullptr, nullptr) == 1,
        "AES");
}

void AesCandidates::generate(std::span<const CandidateId> starts, std::uint32_t run, LimbSpan out) {
    const std::size_t limbs = mask_.size();
    const std::size_t halves = (limbs + 1) / 2 * 2;  // 64-bit halves of AES blocks per candidate
    blocks_.resize(starts.size() * run * halves);
    auto half = blocks_.begin();
    for (const auto& [index, first] : starts) {
        for (std::uint64_t attempt = first; attempt < std::uint64_t{first} + run; ++attempt) {
            for (std::uint64_t block = 0; block < halves / 2; ++block) {
                *half++ = htobe64(index);
                *half++ = htobe64(attempt << 32 | block);
            }
        }
    }

    auto* bytes = reinterpret_cast<unsigned char*>(blocks_.data());
    int size = static_cast<int>(blocks_.size() * sizeof(std::uint64_t));
    check_openssl(EVP_EncryptUpdate(cipher_.get(), bytes, &size, bytes, size) == 1, "AES");

    // A candidate's blocks are one big-endian number, of which it keeps the low bits.
    const Limb top_bit = Limb{1} << (bits_ - 1) % 64;
    for (std::size_t c = 0; c < starts.size() * run; ++c) {
        const LimbSpan number = out.subspan(c * limbs, limbs);
        for (std::size_t i = 0; i < limbs; ++i) {
            number[i] = be64toh(blocks_[(c + 1) * halves - 1 - i]) ^ mask_[i];
        }
        number.front() |= 1;
        number.back() = (number.back() & (top_bit - 1)) | top_bit;
    }
}

}  // namespace fsig::detail
