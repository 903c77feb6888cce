#include "sequencer/parameters/defects.hpp"

#include "src/access.hpp"
#include "src/arith/powers.hpp"
#include "src/arith/small_factors.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

constexpr std::uint32_t smoothness_bound = 1 << 17;

/// The exponent of the p - 1 method, split into one factor for each step. It includes every prime
/// below the bound, and 2048 factorial for the small primes that can divide p - 1 many times.
const std::vector<PublicInteger>& smooth_exponent() {
    static const std::vector<PublicInteger> factors = [] {
        constexpr std::size_t step_bits = 8192;
        std::vector<PublicInteger> all{PublicInteger::factorial(2048)};
        for (const std::uint32_t prime : odd_primes_below(smoothness_bound)) {
            if (bit_length_var(limbs_of(all.back())) > step_bits) all.emplace_back(1);
            all.back() *= prime;
        }
        return all;
    }();
    return factors;
}

void raise_in_place(const Modulus& modulus, LimbSpan value, const PublicInteger& exponent) {
    products_of_powers(modulus, {&value, 1}, std::array{Factor{value, limbs_of(exponent)}},
                       Secrecy::open);
}

bool is_one_modulo_a_factor(const Modulus& modulus, LimbView value) {
    return gcd(integer_from_var(value) - 1, integer_from_var(modulus.value())) != 1;
}

}  // namespace

void check_modulus_var(const PublicInteger& n) {
    if (n % 2 == 0) fail(Errc::unsound, "the modulus is even");
    if (mpz_perfect_power_p(n.get_mpz_t()) != 0)
        fail(Errc::unsound, "the modulus is a perfect power");
    for (const std::uint32_t prime : odd_primes_below(1 << 20)) {
        if (mpz_divisible_ui_p(n.get_mpz_t(), prime) != 0)
            fail(Errc::unsound, "the modulus has the small factor {}", prime);
    }
    if (mpz_probab_prime_p(n.get_mpz_t(), 24) != 0) fail(Errc::unsound, "the modulus is prime");
    // Fermat's method finds two factors that are close together.
    PublicInteger middle = sqrt(n);
    for (int step = 0; step < 1000; ++step) {
        ++middle;
        if (mpz_perfect_square_p(PublicInteger(middle * middle - n).get_mpz_t()) != 0)
            fail(Errc::unsound,
                 "the modulus's factors are so close together that anyone can find them");
    }
}

void check_squares_var(const Modulus& modulus, const Numbers& elements, std::string_view what) {
    const PublicInteger n = integer_from_var(modulus.value());
    for (const LimbView element : elements.views()) {
        if (const PublicInteger value = integer_from_var(element); value * value % n == 1)
            fail(Errc::unsound, "{} a number whose square is 1, so anyone could forge", what);
    }
}

void check_squares_var(const ParametersData& parameters) {
    const Numbers y = parameters.y();
    for (const Numbers* elements : {&parameters.g, &y, &parameters.state.values})
        check_squares_var(inside(parameters.domain).modulus(), *elements, "the parameters hold");
}

SmoothOrderTest::SmoothOrderTest(const Modulus& modulus, LimbView g)
    : modulus_(modulus), power_(modulus.residues(1, Secrecy::open)) {
    std::ranges::copy(g, power_[0].begin());
}

void SmoothOrderTest::step_if_free() {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (lock && steps_done_ < smooth_exponent().size()) step();
}

void SmoothOrderTest::finish() {
    const std::size_t steps_left = smooth_exponent().size() - steps_done_;
    ProgressMeter meter("looking for an easy factor of N", steps_left);
    for (std::size_t i = 0; i < steps_left; ++i) {
        step();
        meter.add(1);
    }
}

void SmoothOrderTest::step() {
    raise_in_place(modulus_, power_[0], smooth_exponent()[steps_done_++]);
    if (steps_done_ < smooth_exponent().size() || !is_one_modulo_a_factor(modulus_, power_[0]))
        return;

    // Try base 3 to tell whether N or g is at fault. If N is, any other base fails too.
    assign_var(power_[0], 3);
    for (const PublicInteger& factor : smooth_exponent())
        raise_in_place(modulus_, power_[0], factor);
    if (is_one_modulo_a_factor(modulus_, power_[0])) {
        fail(Errc::unsound,
             "the modulus has a factor p for which p - 1 is smooth: the prime factors of p - 1 are "
             "all below {}, so anyone can find p",
             smoothness_bound);
    }
    fail(Errc::unsound,
         "the order of g, modulo N or a factor of N, has only small prime factors, so anyone could "
         "forge");
}

}  // namespace fsig::detail
