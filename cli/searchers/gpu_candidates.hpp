#pragma once

#include "cli/searchers/gpu_arithmetic.hpp"

/// Makes the candidates that the hash-to-prime function tests, and sieves out those with small
/// factors. The hash key K is public, so AES may use lookup tables.
namespace gpu {

/// Everything that the search's stages precompute from K. It is small enough to pass as a kernel's
/// argument.
struct Constants {
    static constexpr unsigned groups = 28;
    static constexpr unsigned group_primes = 3;

    /// A few primes that are divided out at once.
    struct Group {
        Word product;  // below 2^28
        Word product_inverse;
        Word weight[4];  // 2^(32 i) mod the product
        Word inverse[group_primes];
        Word max_quotient[group_primes];
    };

    unsigned bits;
    Word round_keys[60];
    Limb mask[2];
    Group group[groups];
};

/// AES's first round table, in one of `stride` interleaved copies.
struct Table {
    const Word* entries;
    unsigned stride;

    /// The table's entry for byte `place` of `word`, counting from the top, rotated for that place.
    [[nodiscard]] FSIG_SHARED Word mixed(Word word, unsigned place) const {
        const Word at = (word >> (24 - 8 * place) & 0xff) * stride;
        const Word entry = entries[at];
        return place == 0 ? entry : entry >> 8 * place | entry << (32 - 8 * place);
    }

    /// Applies only the S-box to byte `place` of `word`. The result is in the same place, and the
    /// other bytes are 0.
    [[nodiscard]] FSIG_SHARED Word substituted(Word word, unsigned place) const {
        return (mixed(word << 8 * place, 0) >> 8 & 0xff) << (24 - 8 * place);
    }
};

FSIG_SHARED Wide candidate(const Constants& k, Table table, Limb index, Word attempt) {
    Word state[4] = {static_cast<Word>(index >> 32) ^ k.round_keys[0],
                     static_cast<Word>(index) ^ k.round_keys[1], attempt ^ k.round_keys[2],
                     k.round_keys[3]};
    FSIG_UNROLL_ON_DEVICE
    for (unsigned round = 1; round <= 14; ++round) {
        const Word before[4] = {state[0], state[1], state[2], state[3]};
        FSIG_UNROLL_ON_DEVICE
        for (unsigned column = 0; column < 4; ++column) {
            state[column] = k.round_keys[4 * round + column];
            FSIG_UNROLL_ON_DEVICE
            for (unsigned row = 0; row < 4; ++row) {
                const Word from = before[(column + row) % 4];
                state[column] ^= round < 14 ? table.mixed(from, row) : table.substituted(from, row);
            }
        }
    }
    const Wide block = Wide{(Limb{state[0]} << 32 | state[1]) ^ k.mask[1]} << 64 |
                       ((Limb{state[2]} << 32 | state[3]) ^ k.mask[0]);
    const Wide top = Wide{1} << (k.bits - 1);
    return (block & (top - 1)) | top | 1;
}

FSIG_SHARED bool has_small_factor(const Constants& k, Wide n) {
    bool found = false;
    FSIG_UNROLL_ON_DEVICE
    for (const Constants::Group& group : k.group) {
        // One Montgomery step takes the weighted sum to a word that the same primes divide.
        Limb sum = 0;
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < 4; ++i)
            sum += Limb{static_cast<Word>(n >> 32 * i)} * group.weight[i];
        const Word q = static_cast<Word>(sum) * group.product_inverse;
        const Word rest = static_cast<Word>(sum >> 32) + group.product -
                          static_cast<Word>(Limb{q} * group.product >> 32);
        // Dividing by a prime mod 2^32 maps its multiples, and only those, to 0..max_quotient.
        FSIG_UNROLL_ON_DEVICE
        for (unsigned i = 0; i < Constants::group_primes; ++i)
            found |= rest * group.inverse[i] <= group.max_quotient[i];
    }
    return found;
}

}  // namespace gpu
