#pragma once

#include "src/arith/backends/columns.hpp"

namespace fsig::detail {

/// `Backend::trial_divide_var`, with a prime in each 32-bit lane. `Isa` supplies such a vector as
/// `Words`, and `any_at_most(a, b)` to compare two.
template <class Isa>
class TrialDivision {
    using Words = typename Isa::Words;
    static constexpr std::size_t width = sizeof(Words) / sizeof(std::uint32_t);

    FSIG_INLINE static Words words_at(const std::uint32_t* from) {
        Words words;
        __builtin_memcpy(&words, from, sizeof words);
        return words;
    }

    FSIG_INLINE static std::uint32_t divisible(const Limb* number, std::size_t limbs,
                                               const std::uint32_t* table, std::size_t blocks) {
        const std::size_t chunks = 4 * limbs;
        Words chunk[max_tested_bits / 16];
        for (std::size_t i = 0; i < chunks; ++i) {
            chunk[i] = Words{} + static_cast<std::uint16_t>(number[i / 4] >> 16 * (i % 4));
        }
        std::uint32_t found = 0;
        for (; blocks > 0; --blocks, table += (chunks + 1) * divisor_block) {
            for (std::size_t lane = 0; lane < divisor_block; lane += width) {
                Words sum{};
                for (std::size_t i = 0; i < chunks; ++i) {
                    sum += chunk[i] * words_at(table + i * divisor_block + lane);
                }
                found |= Isa::any_at_most(sum, words_at(table + chunks * divisor_block + lane));
            }
        }
        return found;
    }

    FSIG_INLINE static std::uint32_t survivors(const Limb* numbers, std::size_t limbs,
                                               std::size_t count, const std::uint32_t* table,
                                               std::size_t blocks) {
        // The first block of primes rules out about seven numbers in ten, so only the survivors are
        // tried against the other blocks.
        std::uint32_t alive = 0;
        for (std::size_t i = 0; i < count; ++i) {
            alive |= (1 - divisible(numbers + i * limbs, limbs, table, 1)) << i;
        }
        table += (4 * limbs + 1) * divisor_block;
        for (std::uint32_t left = alive; left != 0; left &= left - 1) {
            const auto i = static_cast<std::size_t>(__builtin_ctz(left));
            alive ^= divisible(numbers + i * limbs, limbs, table, blocks - 1) << i;
        }
        return alive;
    }

public:
    static std::uint32_t run_var(const Limb* numbers, std::size_t limbs, std::size_t count,
                                 const std::uint32_t* table, std::size_t blocks) {
        // The usual length gets a copy with its loops unrolled.
        return limbs == 2 ? survivors(numbers, 2, count, table, blocks)
                          : survivors(numbers, limbs, count, table, blocks);
    }
};

}  // namespace fsig::detail
