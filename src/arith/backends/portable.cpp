// One lane, on GMP's side-channel-silent functions and fixed-length limb loops.

#include <gmp.h>

#include <algorithm>

#include "src/arith/backends/backend.hpp"
#include "src/arith/backends/scalar_prime_tests.hpp"
#include "src/arith/backends/trial_division.hpp"

namespace fsig::detail {
namespace {

// Layout of `modulus`: -1/n, then n's limbs. Layout of `scratch`: a double-length product, then
// GMP's own scratch.
std::size_t modulus_limbs(std::size_t digits) {
    return digits + 1;
}

std::size_t scratch_limbs(std::size_t digits) {
    const auto size = static_cast<mp_size_t>(digits);
    return 2 * digits +
           static_cast<std::size_t>(std::max(mpn_sec_mul_itch(size, size), mpn_sec_sqr_itch(size)));
}

void prepare(Limb* modulus, const Limb* n, const Limb* inverse, std::size_t digits,
             Limb* /*scratch*/) {
    modulus[0] = inverse[0];
    std::copy_n(n, digits, modulus + 1);
}

/// out = product / R mod n, below R. Each step clears one limb of `product` and stores its carry
/// there. The final addition adds all those carries at once.
void montgomery_reduce(Limb* out, Limb* product, const Limb* modulus, mp_size_t size) {
    const Limb* n = modulus + 1;
    for (mp_size_t i = 0; i < size; ++i) {
        product[i] = mpn_addmul_1(product + i, n, size, product[i] * modulus[0]);
    }
    const Limb overflow = mpn_add_n(out, product + size, product, size);
    mpn_cnd_sub_n(overflow, out, out, n, size);
}

void portable_multiply(Limb* out, const Limb* a, const Limb* b, const Limb* modulus,
                       std::size_t digits, Limb* scratch) {
    const auto size = static_cast<mp_size_t>(digits);
    mpn_sec_mul(scratch, a, size, b, size, scratch + 2 * digits);
    montgomery_reduce(out, scratch, modulus, size);
}

void square(Limb* out, const Limb* a, const Limb* modulus, std::size_t digits, Limb* scratch) {
    const auto size = static_cast<mp_size_t>(digits);
    mpn_sec_sqr(scratch, a, size, scratch + 2 * digits);
    montgomery_reduce(out, scratch, modulus, size);
}

void select(Limb* out, const Limb* table, std::size_t rows, std::size_t row_limbs,
            const Limb* choice) {
    mpn_sec_tabselect(out, table, static_cast<mp_size_t>(row_limbs), static_cast<mp_size_t>(rows),
                      static_cast<mp_size_t>(choice[0]));
}

constexpr Kernel kernel{1,      1,     modulus_limbs, scratch_limbs, prepare, portable_multiply,
                        square, select};

Arithmetic arithmetic(std::size_t modulus_bits) {
    return {64, (modulus_bits + 63) / 64, &kernel, &kernel, 1.0};
}

struct Portable {
    using Words [[gnu::vector_size(16)]] = std::uint32_t;
    FSIG_INLINE static std::uint32_t any_at_most(Words a, Words b) {
        const auto hits = a <= b;
        return (hits[0] | hits[1] | hits[2] | hits[3]) != 0 ? 1 : 0;
    }
};

}  // namespace

constinit const Backend portable_backend{"portable", arithmetic, scalar_prime_tests<Portable>,
                                         scalar_prime_tests<Portable>,
                                         TrialDivision<Portable>::run_var};

}  // namespace fsig::detail
