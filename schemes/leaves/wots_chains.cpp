#include "schemes/leaves/wots_chains.hpp"

#include <endian.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <new>

#include "fsig/secret.hpp"
#include "src/arith/backends/backend.hpp"
#include "src/hash/sha256_blocks.hpp"
#include "src/hash/shake_lanes.hpp"

namespace fsig::detail {
namespace {

/// The chains over SHA-256. Every hash input here is 1.5 or 2 blocks long, and many inputs share
/// their first block, whose compression is done only once. So a step takes four compressions, where
/// hashing from scratch takes six.
class Sha256Chains final : public WotsChains {
public:
    Sha256Chains(const Digest& public_seed, const Digest& address)
        : public_seed_(words_of(public_seed)) {
        const Sha256Words& first = sha256_first_state();
        const Sha256Words prefix = words_of(wots_prefix(WotsRole::prf));
        compress_(std::array{Sha256Step{&prf_, &first, &prefix, &public_seed_}});
        for (std::size_t i = 0; i < group_size; ++i) {
            Slot& slot = slots_[i];
            Sha256Words& value = secret_->values[i];
            slot.key_address = slot.mask_address = words_of(address);
            slot.key_address[key_or_mask] = 0;
            slot.mask_address[key_or_mask] = 1;
            prfs_[2 * i] = {&slot.key, &prf_, &slot.key_address, &after_96_bytes};
            prfs_[2 * i + 1] = {&slot.mask, &prf_, &slot.mask_address, &after_96_bytes};
            keyings_[i] = {&slot.key, &first, &zeros, &slot.key};
            endings_[i] = {&value, &slot.key, &value, &after_96_bytes};
        }
    }

private:
    /// The last three words of an address.
    enum AddressWord : std::size_t { chain_word = 5, step_word, key_or_mask };

    /// Zeros are also the prefix of `WotsRole::step`. The others are SHA-256's padding.
    static constexpr Sha256Words zeros{};
    static constexpr Sha256Words after_96_bytes{1U << 31, 0, 0, 0, 0, 0, 0, 96 * 8};
    static constexpr std::array<Sha256Words, 2> after_128_bytes{
        {{1U << 31}, {0, 0, 0, 0, 0, 0, 0, 128 * 8}}};

    static Sha256Words words_of(ByteView bytes) {
        Sha256Words words{};
        std::memcpy(words.data(), bytes.data(), sizeof words);
        for (std::uint32_t& word : words) word = be32toh(word);
        return words;
    }

    void set(std::size_t slot, ByteView value) override { secret_->values[slot] = words_of(value); }

    void get(std::size_t slot, std::span<std::uint8_t> value) const override {
        Sha256Words words = secret_->values[slot];
        for (std::uint32_t& word : words) word = htobe32(word);
        std::memcpy(value.data(), words.data(), sizeof words);
    }

    void start(Group group, ByteView secret_seed) override {
        Sha256Words& seeded = secret_->seeded;
        seeded = words_of(secret_seed);
        const Sha256Words prefix = words_of(wots_prefix(WotsRole::start));
        compress_(std::array{Sha256Step{&seeded, &sha256_first_state(), &prefix, &seeded}});
        std::array<Sha256Step, group_size> middles{};
        std::array<Sha256Step, group_size> ends{};
        for (std::size_t i = 0; i < group.size(); ++i) {
            Sha256Words& value = secret_->values[i];
            slots_[i].key_address[chain_word] = group[i].chain;
            slots_[i].key_address[step_word] = 0;
            middles[i] = {&value, &seeded, &public_seed_, &slots_[i].key_address};
            ends[i] = {&value, &value, after_128_bytes.data(), &after_128_bytes[1]};
        }
        compress_(std::span(middles).first(group.size()));
        compress_(std::span(ends).first(group.size()));
    }

    void step(Group group, unsigned done) override {
        for (std::size_t i = 0; i < group.size(); ++i) {
            for (Sha256Words* address : {&slots_[i].key_address, &slots_[i].mask_address}) {
                (*address)[chain_word] = group[i].chain;
                (*address)[step_word] = group[i].from + done;
            }
        }
        compress_(std::span(prfs_).first(2 * group.size()));
        for (std::size_t i = 0; i < group.size(); ++i) {
            Sha256Words masked = slots_[i].mask;
            for (std::size_t j = 0; j < masked.size(); ++j) masked[j] ^= secret_->values[i][j];
            secret_->values[i] = masked;
        }
        compress_(std::span(keyings_).first(group.size()));
        compress_(std::span(endings_).first(group.size()));
    }

    struct Slot {
        Sha256Words key_address, mask_address, key, mask;
    };
    struct Secrets {
        Sha256Words seeded;
        std::array<Sha256Words, group_size> values;
    };

    Sha256Steps compress_ = sha256_steps(current_backend().lanes);
    Sha256Words public_seed_;
    Sha256Words prf_{};  // the state after the block that every key and mask starts with
    std::array<Slot, group_size> slots_{};
    // A step's compressions for each slot: its key and mask, and then the two blocks of its own
    // hash.
    std::array<Sha256Step, 2 * group_size> prfs_{};
    std::array<Sha256Step, group_size> keyings_{};
    std::array<Sha256Step, group_size> endings_{};
    SecretBuffer memory_{sizeof(Secrets)};
    Secrets* secret_ = new (memory_.data()) Secrets;
};

/// The chains over SHAKE256, each in a lane of its own. Every input fits one block.
class Shake256Chains final : public WotsChains {
public:
    Shake256Chains(const Digest& public_seed, const Digest& address) {
        fill(part(prf_, 0), wots_prefix(WotsRole::prf));
        fill(part(prf_, 1), public_seed);
        fill(part(prf_, 2), address);
    }

private:
    static_assert(group_size == keccak_lanes);
    /// Up to four parts of 32 bytes, for each lane.
    using Message = std::array<KeccakWord, 16>;
    using Part = std::span<KeccakWord, 4>;

    static Part part(Message& message, std::size_t index) { return Part(&message[4 * index], 4); }
    [[nodiscard]] Part values() const { return part(*secret_, 2); }

    static std::uint64_t word_of(ByteView bytes, std::size_t index) {
        std::uint64_t word = 0;
        std::memcpy(&word, &bytes[index * sizeof word], sizeof word);
        return le64toh(word);
    }

    static void fill(Part words, ByteView bytes) {
        for (std::size_t i = 0; i < words.size(); ++i) words[i].fill(word_of(bytes, i));
    }

    /// Sets the chain, step and key-or-mask words of one lane's address.
    void place(std::size_t lane, std::uint64_t chain, std::uint64_t step, std::uint64_t mask) {
        const Part address = part(prf_, 2);
        address[2][lane] = static_cast<std::uint32_t>(address[2][lane]) | __builtin_bswap64(chain);
        address[3][lane] = __builtin_bswap64(step << 32 | mask);
    }

    void set(std::size_t slot, ByteView value) override {
        for (std::size_t i = 0; i < values().size(); ++i) values()[i][slot] = word_of(value, i);
    }

    void get(std::size_t slot, std::span<std::uint8_t> value) const override {
        for (std::size_t i = 0; i < values().size(); ++i) {
            const std::uint64_t word = htole64(values()[i][slot]);
            std::memcpy(&value[i * sizeof word], &word, sizeof word);
        }
    }

    void start(Group group, ByteView secret_seed) override {
        for (std::size_t i = 0; i < group.size(); ++i) place(i, group[i].chain, 0, 0);
        fill(part(*secret_, 0), wots_prefix(WotsRole::start));
        fill(part(*secret_, 1), secret_seed);
        std::ranges::copy(part(prf_, 1), part(*secret_, 2).begin());
        std::ranges::copy(part(prf_, 2), part(*secret_, 3).begin());
        hash_(values(), *secret_, group.size());
        fill(part(*secret_, 0), wots_prefix(WotsRole::step));
    }

    // The secret message is the step's prefix, which is zeros, the key, and the masked value.
    void step(Group group, unsigned done) override {
        const auto hash_three_parts = [&](Part out, const Message& message) {
            hash_(out, std::span(message).first(12), group.size());
        };
        const Part mask = part(prf_, 3);
        for (std::size_t i = 0; i < group.size(); ++i)
            place(i, group[i].chain, group[i].from + done, 0);
        hash_three_parts(part(*secret_, 1), prf_);
        for (std::size_t i = 0; i < group.size(); ++i)
            place(i, group[i].chain, group[i].from + done, 1);
        hash_three_parts(mask, prf_);
        for (std::size_t i = 0; i < mask.size(); ++i) {
            for (std::size_t lane = 0; lane < keccak_lanes; ++lane)
                values()[i][lane] ^= mask[i][lane];
        }
        hash_three_parts(values(), *secret_);
    }

    Shake256Lanes hash_ = shake256_lanes(current_backend().lanes);
    Message prf_{};
    SecretBuffer memory_{sizeof(Message)};
    Message* secret_ = new (memory_.data()) Message{};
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
                                             const Digest& address) {
    if (hash == WotsHash::sha256) return std::make_unique<Sha256Chains>(public_seed, address);
    return std::make_unique<Shake256Chains>(public_seed, address);
}

void WotsChains::derive(std::span<std::uint8_t> values, ByteView secret_seed,
                        std::span<const unsigned> to) {
    std::vector<Walk> walks(to.size());
    for (std::uint32_t i = 0; i < walks.size(); ++i) walks[i] = {i, 0, to[i]};
    run(values, secret_seed, std::move(walks));
}

void WotsChains::walk(std::span<std::uint8_t> values, std::span<const unsigned> from, unsigned to) {
    std::vector<Walk> walks(from.size());
    for (std::uint32_t i = 0; i < walks.size(); ++i) walks[i] = {i, from[i], to - from[i]};
    run(values, {}, std::move(walks));
}

void WotsChains::run(std::span<std::uint8_t> values, ByteView secret_seed,
                     std::vector<Walk> walks) {
    const auto value_of = [&](const Walk& walk) {
        return values.subspan(walk.chain * wots_value_bytes, wots_value_bytes);
    };
    // Walks of about the same length go together, so that few lanes are idle. The lengths are
    // public.
    std::ranges::sort(walks, std::greater{}, &Walk::steps);
    for (std::size_t first = 0; first < walks.size(); first += group_size) {
        Group group = Group(walks).subspan(first, std::min(group_size, walks.size() - first));
        if (secret_seed.empty()) {
            for (std::size_t i = 0; i < group.size(); ++i) set(i, value_of(group[i]));
        } else {
            start(group, secret_seed);
        }
        for (unsigned done = 0;; step(group, done++)) {
            for (; !group.empty() && group.back().steps == done;
                 group = group.first(group.size() - 1))
                get(group.size() - 1, value_of(group.back()));
            if (group.empty()) break;
        }
    }
}

}  // namespace fsig::detail
