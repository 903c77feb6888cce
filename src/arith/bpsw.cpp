#include "src/arith/bpsw.hpp"

#include <gmp.h>

#include <optional>

namespace fsig::detail {
namespace {

/// Baillie's P for n, or nothing if the search for it shows that n is composite.
std::optional<Limb> lucas_parameter_var(LimbView limbs) {
    constexpr Limb suspiciously_large = 32;
    mpz_t view;
    const mpz_srcptr n = mpz_roinit_n(view, limbs.data(), std::ssize(limbs));
    for (Limb p = 3;; ++p) {
        const int symbol = mpz_ui_kronecker(p * p - 4, n);
        if (symbol == -1) return p;
        // n shares a factor with (P - 2)(P + 2), so it is composite unless it is P + 2. A prime
        // below P + 2 would have found its P by now.
        if (symbol == 0 && mpz_cmp_ui(n, p + 2) != 0) return std::nullopt;
        // If n is a perfect square, the symbol is never -1, so the search would not find a P.
        if (p == suspiciously_large && mpz_perfect_square_p(n) != 0) return std::nullopt;
    }
}

}  // namespace

Bpsw::Bpsw(unsigned bits)
    : bits_(bits),
      many_(current_backend().prime_tests(bits)),
      few_(current_backend().scalar_prime_tests(bits)) {}

std::vector<std::uint8_t> Bpsw::strong_base_2_var(LimbView numbers) const {
    std::vector<std::uint8_t> passed(numbers.size() / limbs_for(bits_));
    tests_for(passed.size()).strong_base_2_var(numbers.data(), passed.size(), bits_, passed.data());
    return passed;
}

std::vector<std::uint8_t> Bpsw::lucas_var(LimbView numbers) const {
    const std::size_t limbs = limbs_for(bits_);
    const std::size_t count = numbers.size() / limbs;
    std::vector<Limb> parameters(count, 3);
    std::vector<std::size_t> composite;
    for (std::size_t i = 0; i < count; ++i) {
        if (const auto p = lucas_parameter_var(numbers.subspan(i * limbs, limbs))) {
            parameters[i] = *p;
        } else {
            composite.push_back(i);
        }
    }
    std::vector<std::uint8_t> passed(count);
    tests_for(count).lucas_var(numbers.data(), parameters.data(), count, bits_, passed.data());
    for (const std::size_t i : composite) passed[i] = 0;
    return passed;
}

}  // namespace fsig::detail
