#pragma once

#include <cstddef>
#include <cstdint>

/// The contract between the arithmetic and the CPU-specific code under it.
///
/// A *back end* is the code for one instruction set, given as tables of plain functions. A file
/// built for a newer CPU must share no inline function with the rest of the library. Otherwise the
/// linker could pick that file's copy, and an older CPU would run it.
namespace fsig::detail {

using Limb = std::uint64_t;

/// Montgomery multiplication on `lanes` numbers at once, each with its own odd modulus n.
///
/// A number is `digits` little-endian digits of `Arithmetic::digit_bits` bits, one digit to a limb,
/// and R = 2^(digits * digit_bits). A *row* holds one number per lane, digit i of lane l at
/// [i * lanes + l], and is padded with zeros to a multiple of `vector_limbs`. Rows, moduli and
/// scratch are aligned to that many limbs.
///
/// Timing and addresses depend on the sizes alone. Scratch is left holding secrets.
struct Kernel {
    std::size_t lanes;
    std::size_t vector_limbs;

    std::size_t (*modulus_limbs)(std::size_t digits);
    std::size_t (*scratch_limbs)(std::size_t digits);

    /// Lays out the row `n` in the zeroed `modulus`. `inverse` holds -1/n mod 2^64 for each lane.
    void (*prepare)(Limb* modulus, const Limb* n, const Limb* inverse, std::size_t digits,
                    Limb* scratch);

    /// out = a * b / R mod n, not fully reduced: an input must be below n or an earlier output,
    /// and a product with 1 is at most n. `out` may be `a` or `b`.
    void (*multiply)(Limb* out, const Limb* a, const Limb* b, const Limb* modulus,
                     std::size_t digits, Limb* scratch);
    void (*square)(Limb* out, const Limb* a, const Limb* modulus, std::size_t digits,
                   Limb* scratch);

    /// Lane l of `out` = lane l of row `choice[l]` of `table`, reading every row.
    void (*select)(Limb* out, const Limb* table, std::size_t rows, std::size_t row_limbs,
                   const Limb* choice);

    /// out = a / R mod n, at most n. `out` must not be `a`. Only a kernel whose products are looser
    /// than `multiply` promises has this: they may be a bounded multiple of n, and their digits may
    /// carry a little.
    void (*leave)(Limb* out, const Limb* a, const Limb* modulus, std::size_t digits,
                  Limb* scratch) = nullptr;
};

/// Two kernels that use the same R. Once its carries are settled, a number can move from the narrow
/// one to the wide one.
struct Arithmetic {
    unsigned digit_bits;
    std::size_t digits;
    const Kernel* narrow;  ///< one lane
    const Kernel* wide;    ///< as many lanes as the CPU has; may be `narrow`
    double wide_cost;      ///< the time of a wide product, divided by that of a narrow one

    /// Sets each lane of the wide kernel's row `out` to a product of `count` public factors, with
    /// no modulus. `factors` holds `count` of them for each lane, one after another in `limbs`
    /// limbs each, up to `max_packed_limbs`. Each has at most `bits` bits, and `count * bits` must
    /// be less than the modulus's length. Digits of `out` that such a product cannot reach are
    /// left as they were. `scratch` is `pack_scratch_rows` rows.
    void (*pack_var)(Limb* out, const Limb* factors, std::size_t limbs, std::size_t count,
                     std::size_t bits, Limb* scratch);
};

/// The two halves of Baillie-PSW for public odd numbers above 5, all of exactly `bits` bits and
/// packed one after another in whole limbs. Each sets `passed[i]` to 1 or 0.
struct PrimeTests {
    std::size_t batch;  ///< up to this many numbers take little longer than one

    void (*strong_base_2_var)(const Limb* numbers, std::size_t count, unsigned bits,
                              std::uint8_t* passed);
    /// The extra strong Lucas test with Q = 1 and P = `p[i]`.
    void (*lucas_var)(const Limb* numbers, const Limb* p, std::size_t count, unsigned bits,
                      std::uint8_t* passed);
};

inline constexpr unsigned max_tested_bits = 512;
inline constexpr std::size_t max_packed_limbs = 25;
/// The halves of the factors take two rows in all, and rounding adds at most two tiles each time
/// that they are halved. That happens at most 14 times, and a row has at least two tiles.
inline constexpr std::size_t pack_scratch_rows = 18;
inline constexpr std::size_t max_lanes = 8;
inline constexpr std::size_t divisor_block = 16;
inline constexpr std::size_t running_limbs = 5;

struct Backend {
    const char* name;
    /// How many limbs its vectors hold. Code for hashes keeps to the same size.
    std::size_t lanes;
    /// The kernels for a modulus of this size. A back end may decline a size by returning zero
    /// `digits`. The portable back end never does.
    Arithmetic (*arithmetic)(std::size_t modulus_bits);
    /// The primality tests for numbers of `bits` bits, up to `max_tested_bits`.
    PrimeTests (*prime_tests)(unsigned bits);
    /// The same tests in scalar registers, which are faster when there are only a few numbers.
    PrimeTests (*scalar_prime_tests)(unsigned bits);

    /// Trial division of `count` public numbers, at most 32. Bit i of the result is set if no prime
    /// in `table` divides number i.
    ///
    /// The table has `blocks` blocks, each of rows that hold a word for each of `divisor_block`
    /// primes p. Row i is for word i of a number: its halves are the weights mod p of that word's
    /// halves. Three more rows have 2^15 times the sum of the weights, 1/p mod 2^32, and
    /// floor((2^32 - 1) / p). Dividing by p mod 2^32 maps the multiples of p, and only those, to
    /// the values up to that limit.
    std::uint32_t (*trial_divide_var)(const Limb* numbers, std::size_t limbs, std::size_t count,
                                      const std::uint32_t* table, std::size_t blocks);

    /// Multiplies public factors together. The modulus is odd and public, and is padded to
    /// `running_limbs` limbs. `inverse` is -1/modulus mod 2^64. `factors` holds `rows` of them for
    /// each lane, one after another in `limbs` limbs each.
    ///
    /// Each lane leaves a part in `parts`, which must start as zero. A part is below twice the
    /// modulus, and so has one limb more. The factors' product is congruent to that of all the
    /// parts, times 2 to the power that this returns.
    std::size_t (*running_product_var)(Limb* parts, const Limb* factors, std::size_t limbs,
                                       std::size_t rows, const Limb* modulus, Limb inverse);
};

extern const Backend portable_backend;
extern const Backend avx2_backend;
extern const Backend ifma_backend;

[[nodiscard]] const Backend& current_backend();
void use_backend(const Backend& backend);

}  // namespace fsig::detail
