#pragma once

#include "cli/searchers/gpu_ring.hpp"

/// Makes the candidates that the hash-to-prime function tests. The hash key K is public, so AES may
/// use lookup tables.
namespace gpu {

/// The threads of a warp, and the banks of shared memory.
inline constexpr Word lanes = 32;

/// Everything that the search's stages precompute from K. It is small enough to pass as a kernel's
/// argument.
struct Constants {
    unsigned bits;
    Word round_keys[60];  ///< rotated by 16 bits, apart from the first and last round's
    Word mask[4];
    Word round_table[256];  ///< AES's first
};

FSIG_SHARED Word rotated_right(Word word, unsigned bits) {
    return word >> bits | word << (32 - bits) % 32;
}

/// One lane's view of AES's first two round tables. Each entry has a copy for each lane, so that no
/// two lanes read the same bank of shared memory.
struct Tables {
    static constexpr Word table_words = 256 * lanes;
    static constexpr Word words = 2 * table_words;

    const Word* memory;
    Word lane;

    /// What word `i` of the memory must hold.
    [[nodiscard]] FSIG_SHARED static Word contents(const Constants& k, Word i) {
        return rotated_right(k.round_table[i / lanes % 256], i / table_words * 8);
    }

    /// The entry for byte `row` of `word`, counting from the top, in table `row % 2`.
    [[nodiscard]] FSIG_SHARED Word entry(Word word, unsigned row) const {
#ifdef __CUDA_ARCH__
        // A dot product of bytes picks the byte, scales it and adds the lane's address in one step.
        const auto own = static_cast<Word>(__cvta_generic_to_shared(memory + lane));
        const Word address = __dp4a(word, 4 * lanes << (24 - 8 * row), own);
        Word value;
        asm("ld.shared.u32 %0, [%1];" : "=r"(value) : "r"(address + row % 2 * 4 * table_words));
        return value;
#else
        return memory[row % 2 * table_words + (word >> (24 - 8 * row) & 0xff) * lanes + lane];
#endif
    }
};

FSIG_SHARED Wide candidate(const Constants& k, Tables tables, Limb index, Word attempt) {
    Word state[4] = {word_of(index, 1) ^ k.round_keys[0], word_of(index, 0) ^ k.round_keys[1],
                     attempt ^ k.round_keys[2], k.round_keys[3]};
    FSIG_UNROLL_ON_DEVICE
    for (unsigned round = 1; round <= 14; ++round) {
        const Word before[4] = {state[0], state[1], state[2], state[3]};
        FSIG_UNROLL_ON_DEVICE
        for (unsigned column = 0; column < 4; ++column) {
            Word e[4];
            FSIG_UNROLL_ON_DEVICE
            for (unsigned row = 0; row < 4; ++row)
                e[row] = tables.entry(before[(column + row) % 4], row);
            // The other two tables are these, rotated by 16 bits. The last round wants only the
            // S-box, which is in the second lowest byte of each entry, and in one byte beside it.
            const Word key = k.round_keys[4 * round + column];
            state[column] = round < 14 ? e[0] ^ e[1] ^ rotated_right(e[2] ^ e[3] ^ key, 16)
                                       : key ^ (((e[0] & 0xff0000) | (e[1] & 0xff00)) << 8 |
                                                (e[2] & 0xff00) | (e[3] & 0xff));
        }
    }
    const Word words[4] = {state[3] ^ k.mask[0], state[2] ^ k.mask[1], state[1] ^ k.mask[2],
                           state[0] ^ k.mask[3]};
    const Wide top = Wide{1} << (k.bits - 1);
    return (joined(words) & (top - 1)) | top | 1;
}

}  // namespace gpu
