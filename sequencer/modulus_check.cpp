#include "sequencer/parameters.hpp"
#include "src/arith/small_factors.hpp"

namespace fsig::detail {

void check_modulus_var(const PublicInteger& n) {
    if (n % 2 == 0) fail(Errc::unsound, "the modulus is even");
    if (mpz_perfect_power_p(n.get_mpz_t()) != 0)
        fail(Errc::unsound, "the modulus is a perfect power");
    for (const std::uint32_t prime : odd_primes_below(1 << 20)) {
        if (mpz_divisible_ui_p(n.get_mpz_t(), prime) != 0)
            fail(Errc::unsound, "the modulus has the small factor {}", prime);
    }
    if (mpz_probab_prime_p(n.get_mpz_t(), 24) != 0) fail(Errc::unsound, "the modulus is prime");
    // Fermat's method.
    PublicInteger middle = sqrt(n);
    for (int step = 0; step < 1000; ++step) {
        ++middle;
        if (mpz_perfect_square_p(PublicInteger(middle * middle - n).get_mpz_t()) != 0)
            fail(Errc::unsound,
                 "the modulus's factors are so close together that anyone can find them");
    }
}

}  // namespace fsig::detail
