#include "src/arith/powers.hpp"
#include "src/arith/secret_powers.hpp"
#include "tests/support/integers.hpp"

namespace arithmetic_test {

using namespace test;
using namespace fsig::detail;

namespace {

/// Around each limb, digit and tile boundary, the profiles' sizes, the last size that 28-bit digits
/// hold and the first that they don't.
constexpr std::array<std::size_t, 25> modulus_sizes{
    2,    3,    28,   52,   63,   64,   65,   137,  138,  258,  259,  512, 1535,
    1536, 2048, 3070, 3072, 3077, 3118, 3144, 3145, 3497, 3498, 4096, 8192};

std::vector<Integer> edge_moduli(Random& random, std::size_t bits) {
    return {two_to(bits) - 1, (two_to(bits - 1) + 1) | 1, random_odd(random, bits)};
}

std::vector<Integer> edge_bases(Random& random, const Integer& n) {
    const std::size_t bits = bits_of(n);
    // Blocks of ones beside blocks of zeros make the largest differences between tiles.
    Integer stripes;
    for (std::size_t bit = 0; bit < bits; ++bit) {
        if (bit / 140 % 2 == 0) mpz_setbit(stripes.get_mpz_t(), bit);
    }
    std::vector<Integer> bases{0, 1, 2, n - 1, n - 2, n / 2, two_to(bits - 1), stripes};
    bases.emplace_back(two_to(bits) - 1 - stripes);
    bases.push_back(random_integer(random, bits));
    for (Integer& base : bases) base = abs(base) % n;
    bases.emplace_back(two_to(bits) - 1);  // not a residue, but no longer than one
    return bases;
}

std::vector<Integer> edge_exponents(Random& random, std::size_t bits) {
    return {0, 1, two_to(bits) - 1, two_to(bits - 1), random_integer(random, bits)};
}

Modulus modulus_of(const Integer& n) {
    return {limbs_of(n), bits_of(n), Secrecy::secret};
}

/// One batch of single powers, against GMP.
void check_powers(const Integer& n, const std::vector<Integer>& bases,
                  const std::vector<Integer>& exponents) {
    const Modulus modulus = modulus_of(n);
    Numbers numbers = numbers_of(bases, modulus.bits());
    std::vector<Factor> factors;
    std::vector<Integer> expected;
    for (std::size_t i = 0; i < bases.size(); ++i) {
        const Integer& exponent = exponents[i % exponents.size()];
        factors.push_back({numbers[i], limbs_of(exponent)});
        expected.push_back(power(bases[i], exponent, n));
    }
    products_of_powers(modulus, numbers.spans(), factors);
    CHECK(integers_of(numbers) == expected);
}

}  // namespace

TEST_CASE("powers of edge values agree with GMP, alone and in lanes", "[arithmetic]") {
    on_each_backend([] {
        Random random(1);
        for (const std::size_t bits : modulus_sizes) {
            for (const Integer& n : edge_moduli(random, bits)) {
                CAPTURE(bits, n);
                const auto bases = edge_bases(random, n);
                for (const Integer& base : bases) check_powers(n, {base}, {0x1b7});
                check_powers(n, bases, {0x1b7});
                check_powers(n, bases, edge_exponents(random, 24));
            }
        }
    });
}

TEST_CASE("a size beyond a back end's columns falls back on the portable one", "[arithmetic]") {
    on_each_backend([] {
        Random random(2);
        for (const std::size_t bits :
             {7558UL, 7559UL, 13767UL, 13768UL, 25344UL, 25345UL, 65536UL}) {
            const Integer n = two_to(bits) - 1;
            check_powers(n, {n - 1, n - 2, n - 3, random_integer(random, bits - 1)}, {7});
        }
        CHECK(arithmetic_for(25345, current_backend()).wide->lanes == 1);
    });
}

TEST_CASE("every batch size and exponent length agrees with GMP", "[arithmetic]") {
    on_each_backend([] {
        Random random(3);
        for (std::size_t count = 1; count <= 35; ++count) {
            const WithThreads threads(1 + static_cast<unsigned>(count % 3));
            const Integer n = random_odd(random, 100 + random.below(600));
            std::vector<Integer> bases;
            std::vector<Integer> exponents;
            for (std::size_t i = 0; i < count; ++i) {
                bases.emplace_back(random_integer(random, 700) % n);
                exponents.push_back(random_integer(random, count * count));
            }
            check_powers(n, bases, exponents);
            check_powers(n, bases, {exponents[0]});
        }
    });
}

TEST_CASE("products with a fixed base agree with GMP at each size of comb", "[arithmetic]") {
    on_each_backend([] {
        Random random(4);
        for (const std::size_t exponent_bits : {1UL, 4UL, 9UL, 32UL, 127UL, 336UL}) {
            const Integer n = random_odd(random, 1000);
            const Modulus modulus = modulus_of(n);
            const Integer fixed = random_integer(random, 999);
            const FixedBase base(modulus, limbs_of(fixed), exponent_bits, Secrecy::secret);
            const auto exponents = edge_exponents(random, exponent_bits);
            const Integer other_exponent = random_integer(random, 128);
            for (const std::size_t count : {1UL, 1UL, 1UL, 5UL, 33UL, 1UL}) {
                const auto comb = base.comb_for(count);
                std::vector<Integer> others(count);
                std::vector<Integer> expected;
                std::vector<Factor> factors;
                for (Integer& other : others) {
                    other = random_integer(random, 999);
                    const Integer& exponent = exponents[random.below(exponents.size())];
                    factors.push_back({limbs_of(other), limbs_of(other_exponent)});
                    factors.push_back({base.base(), limbs_of(exponent), comb.get()});
                    expected.emplace_back(power(other, other_exponent, n) *
                                          power(fixed, exponent, n) % n);
                }
                Numbers results = modulus.residues(count, Secrecy::open);
                products_of_powers(modulus, results.spans(), factors);
                CHECK(integers_of(results) == expected);
            }
            CHECK(base.comb_for(0)->shape.teeth == std::min<std::size_t>(8, exponent_bits));
        }
    });
}

TEST_CASE("powers with secret exponents agree with GMP", "[arithmetic]") {
    on_each_backend([] {
        Random random(5);
        for (const std::size_t exponent_bits : {1UL, 5UL, 6UL, 31UL, 64UL, 181UL, 520UL}) {
            for (const Integer& n : edge_moduli(random, 520)) {
                CAPTURE(exponent_bits, n);
                const Modulus modulus = modulus_of(n);
                const auto bases = edge_bases(random, n);
                const Numbers base_numbers = numbers_of(bases, modulus.bits());
                for (const auto& exponents : {edge_exponents(random, exponent_bits),
                                              {random_integer(random, exponent_bits)}}) {
                    std::vector<Integer> expected;
                    for (const Integer& base : bases) {
                        for (const Integer& e : exponents) expected.push_back(power(base, e, n));
                    }
                    Numbers results = modulus.residues(expected.size(), Secrecy::secret);
                    secret_power_grid(modulus, results.spans(), base_numbers.views(),
                                      Secrecy::secret, numbers_of(exponents, exponent_bits).views(),
                                      exponent_bits);
                    CHECK(integers_of(results) == expected);
                }
            }
        }
    });
}

TEST_CASE("each lane can have its own modulus and secret exponent", "[arithmetic]") {
    // These sizes leave every amount of room for the shifts of a power of two.
    const std::size_t bits = GENERATE(1536U, range(180U, 340U));
    const bool is_of_two = bits != 1536 || GENERATE(false, true);
    on_each_backend([&] {
        Random random(6);
        const std::size_t count = arithmetic_for(bits, current_backend()).wide->lanes;
        std::vector<Modulus> moduli;
        std::vector<Integer> bases;
        std::vector<Integer> exponents;
        std::vector<Integer> expected;
        for (std::size_t i = 0; i < count; ++i) {
            // The first lane has the largest modulus and the longest shifts.
            const Integer most = two_to(bits) - 1;
            const Integer n = i == 0 ? Integer(most - 2) : random_odd(random, bits);
            moduli.push_back(modulus_of(n));
            bases.push_back(is_of_two ? Integer(2) : random_integer(random, bits - 1));
            exponents.push_back(i == 0 ? most : random_integer(random, bits));
            expected.push_back(power(bases[i], exponents[i], n));
        }
        Numbers results(count, limbs_for(bits), Secrecy::open);
        PerLane<const Modulus*> lane_moduli{};
        PerLane<LimbSpan> lane_results{};
        PerLane<LimbView> lane_bases{};
        PerLane<LimbView> lane_exponents{};
        for (std::size_t i = 0; i < count; ++i) {
            lane_moduli[i] = &moduli[i];
            lane_results[i] = results[i];
            lane_bases[i] = limbs_of(bases[i]);
            lane_exponents[i] = limbs_of(exponents[i]);
        }
        Lanes lanes{std::span(lane_moduli).first(count)};
        if (is_of_two) {
            secret_powers_of_two(lanes, lane_results, lane_exponents, bits);
        } else {
            secret_powers(lanes, lane_results, lane_bases, lane_exponents, bits);
        }
        CHECK(integers_of(results) == expected);
    });
}

}  // namespace arithmetic_test
