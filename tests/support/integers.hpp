#pragma once

#include <span>
#include <vector>

#include "src/arith/integer.hpp"
#include "tests/support/support.hpp"

/// GMP, as the oracle for our own arithmetic.
namespace test {

using Integer = mpz_class;

inline Integer two_to(std::size_t bits) {
    return Integer(1) << bits;
}

inline Integer random_integer(Random& random, std::size_t bits) {
    return fsig::detail::integer_from_var(ByteView(random.bytes(bits / 8 + 1))) % two_to(bits);
}

/// Odd, and of exactly `bits` bits.
inline Integer random_odd(Random& random, std::size_t bits) {
    return random_integer(random, bits) | two_to(bits - 1) | 1;
}

inline Integer power(const Integer& base, const Integer& exponent, const Integer& modulus) {
    Integer result;
    mpz_powm(result.get_mpz_t(), base.get_mpz_t(), exponent.get_mpz_t(), modulus.get_mpz_t());
    return result;
}

inline bool is_prime(const Integer& n) {
    return mpz_probab_prime_p(n.get_mpz_t(), 30) != 0;
}

inline unsigned bits_of(const Integer& n) {
    return static_cast<unsigned>(mpz_sizeinbase(n.get_mpz_t(), 2));
}

inline fsig::detail::Numbers numbers_of(const std::vector<Integer>& values, std::size_t bits) {
    using namespace fsig::detail;
    Numbers numbers(values.size(), limbs_for(bits), Secrecy::open);
    for (std::size_t i = 0; i < values.size(); ++i) assign_var(numbers[i], values[i]);
    return numbers;
}

inline std::vector<Integer> integers_of(const fsig::detail::Numbers& numbers) {
    std::vector<Integer> values;
    for (const auto view : numbers.views()) values.push_back(fsig::detail::integer_from_var(view));
    return values;
}

}  // namespace test
