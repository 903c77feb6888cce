// Only OpenSSL's deprecated calls offer SHA-256's bare compression, on a state that we own.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "schemes/leaves/wots_chains.hpp"

#include <endian.h>
#include <openssl/sha.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "fsig/secret.hpp"

namespace fsig::detail {
namespace {

/// Sets the chain, step and key-or-mask words of an address.
void place(std::span<std::uint8_t> address, std::uint32_t chain, std::uint32_t step,
           std::uint32_t mask) {
    const std::array words{htobe32(chain), htobe32(step), htobe32(mask)};
    std::memcpy(&address[20], words.data(), sizeof words);
}

/// The chains over SHA-256. Every hash input here is 1.5 or 2 blocks long, and many inputs share
/// their first block, whose compression is done only once. So a step takes four compressions, where
/// hashing from scratch takes six.
class Sha256Chains final : public WotsChains {
public:
    Sha256Chains(const Digest& public_seed, const Digest& address, ByteView secret_seed)
        : start_block_(block_of(public_seed, address)) {
        SHA256_Init(&empty_);
        prf_ = empty_;
        SHA256_Transform(&prf_, block_of(wots_prefix(WotsRole::prf), public_seed).data());
        for (auto& [key_address, mask_address, first] : steps_) {
            key_address = mask_address = last_block(address);
            first = block_of(wots_prefix(WotsRole::step), {});
        }
        if (!secret_seed.empty()) {
            secret_->last = block_of(wots_prefix(WotsRole::start), {});
            std::ranges::copy(secret_seed, &secret_->last[half]);
            secret_->seeded = empty_;
            SHA256_Transform(&secret_->seeded, secret_->last.data());
        }
        secret_->last = last_block({});
    }

    void start(WotsValue value, std::uint32_t chain) override {
        static constexpr Block padding = [] {
            Block block{0x80};
            block[62] = 128 * 8 >> 8;
            return block;
        }();
        place(std::span(start_block_).subspan(half), chain, 0, 0);
        compress(secret_->state, secret_->seeded, start_block_);
        SHA256_Transform(&secret_->state, padding.data());
        store(value.data(), secret_->state);
    }

    // Three of a step's compressions don't depend on the chain's value. They are done first, in
    // separate loops over all the steps, so that the CPU can overlap them.
    void walk(WotsValue value, std::uint32_t chain, unsigned from, unsigned to) override {
        for (unsigned j = from; j < to; ++j) {
            place(steps_[j].key_address, chain, j, 0);
            place(steps_[j].mask_address, chain, j, 1);
        }
        for (unsigned j = from; j < to; ++j) {
            compress(keyed_[j], prf_, steps_[j].key_address);
            compress(masks_[j], prf_, steps_[j].mask_address);
        }
        for (unsigned j = from; j < to; ++j) store(&steps_[j].first[half], keyed_[j]);
        for (unsigned j = from; j < to; ++j) compress(keyed_[j], empty_, steps_[j].first);

        if (from >= to) return;
        SHA256_CTX& state = secret_->state;
        std::memcpy(state.h, value.data(), half);
        for (auto& word : state.h) word = be32toh(word);
        for (unsigned j = from; j < to; ++j) {
            for (std::size_t i = 0; i < 8; ++i) state.h[i] ^= masks_[j].h[i];
            store(secret_->last.data(), state);
            compress(state, keyed_[j], secret_->last);
        }
        store(value.data(), state);
    }

private:
    static constexpr std::size_t half = wots_value_bytes;
    using Block = std::array<std::uint8_t, 2 * half>;

    static Block block_of(const Digest& left, const Digest& right) {
        Block block{};
        std::ranges::copy(right, std::ranges::copy(left, block.begin()).out);
        return block;
    }

    /// The end of an input of 96 bytes, padded.
    static Block last_block(const Digest& data) {
        Block block = block_of(data, {0x80});
        block[62] = 96 * 8 >> 8;
        return block;
    }

    static void compress(SHA256_CTX& state, const SHA256_CTX& before, const Block& block) {
        std::memcpy(state.h, before.h, sizeof state.h);
        SHA256_Transform(&state, block.data());
    }

    static void store(std::uint8_t* out, const SHA256_CTX& state) {
        for (const std::uint32_t word : state.h) {
            const std::uint32_t big_endian = htobe32(word);
            std::memcpy(out, &big_endian, sizeof word);
            out += sizeof word;
        }
    }

    struct Step {
        Block key_address, mask_address;
        Block first;  // the first block of the step's own hash: its prefix and its key
    };
    struct Secrets {
        SHA256_CTX seeded, state;
        Block last;
    };

    SHA256_CTX empty_{}, prf_{};
    Block start_block_;
    std::array<Step, max_w - 1> steps_{};
    std::array<SHA256_CTX, max_w - 1> keyed_{}, masks_{};
    SecretBuffer memory_{sizeof(Secrets)};
    Secrets* secret_ = new (memory_.data()) Secrets;
};

/// The chains over SHAKE256. Each input fits one block, so there is no midstate to keep. OpenSSL
/// holds the state, in memory that it wipes but may not lock.
class Shake256Chains final : public WotsChains {
public:
    Shake256Chains(const Digest& public_seed, const Digest& address, ByteView secret_seed)
        : public_seed_(public_seed), address_(address), secret_seed_(secret_seed) {}

    void start(WotsValue value, std::uint32_t chain) override {
        place(address_, chain, 0, 0);
        hash_(value, {wots_prefix(WotsRole::start), secret_seed_, public_seed_, address_});
    }

    void walk(WotsValue value, std::uint32_t chain, unsigned from, unsigned to) override {
        for (unsigned j = from; j < to; ++j) {
            const Digest key = prf(chain, j, 0);
            const Digest mask = prf(chain, j, 1);
            for (std::size_t i = 0; i < mask.size(); ++i) value[i] ^= mask[i];
            hash_(value, {wots_prefix(WotsRole::step), key, value});
        }
    }

private:
    Digest prf(std::uint32_t chain, unsigned step, unsigned mask) {
        place(address_, chain, step, mask);
        Digest out{};
        hash_(out, {wots_prefix(WotsRole::prf), public_seed_, address_});
        return out;
    }

    Digest public_seed_, address_;
    ByteView secret_seed_;
    Shake256 hash_;
};

}  // namespace

Digest wots_hash(WotsHash hash, Pieces pieces) {
    if (hash == WotsHash::sha256) return sha256(pieces);
    Digest digest{};
    shake256(digest, pieces);
    return digest;
}

std::vector<unsigned> wots_digits(const Digest& digest, unsigned w) {
    const int bits = std::countr_zero(w);
    std::vector<unsigned> digits;
    const auto append = [&](unsigned number, int count) {
        while (count-- > 0) digits.push_back((number >> (count * bits)) % w);
    };
    for (const std::uint8_t byte : digest) append(byte, 8 / bits);
    const auto largest = static_cast<unsigned>(digits.size()) * (w - 1);
    unsigned checksum = largest;
    for (const unsigned digit : digits) checksum -= digit;
    append(checksum, (static_cast<int>(std::bit_width(largest)) + bits - 1) / bits);
    return digits;
}

std::unique_ptr<WotsChains> WotsChains::make(WotsHash hash, const Digest& public_seed,
                                             const Digest& address, ByteView secret_seed) {
    if (hash == WotsHash::sha256)
        return std::make_unique<Sha256Chains>(public_seed, address, secret_seed);
    return std::make_unique<Shake256Chains>(public_seed, address, secret_seed);
}

}  // namespace fsig::detail
