#pragma once

#include <optional>

#include "sequencer/setup/work/level_products.hpp"

namespace fsig::detail {

/// The secret half of setup. Knowing the order of the squares mod N, it multiplies primes together
/// where anyone else would have to raise to each in turn. It lives in secret memory, and its
/// timing depends on public values only, but for what `reduce` shows.
///
/// HW reduce mod phi(N) = 4p'q'. g is a square, so p'q' serves as well, and is odd.
class Fold {
public:
    /// For N = pq, where p and q are distinct safe primes of `prime_bits` bits, top two bits set.
    Fold(LimbView p, LimbView q, std::size_t prime_bits, unsigned levels);

    /// One for the same modulus, that has absorbed nothing.
    [[nodiscard]] Fold afresh() const;
    /// The lowest level in which the two have absorbed different primes.
    [[nodiscard]] std::optional<unsigned> first_difference(const Fold& other) const;

    [[nodiscard]] const Modulus& modulus() const { return modulus_; }
    /// p'q', the order of the squares.
    [[nodiscard]] const Modulus& order() const { return products_.modulus(); }

    /// A random generator of the squares mod N.
    [[nodiscard]] Numbers random_generator() const;

    /// Takes some of the primes of `level`'s block, in any order and from any thread.
    void absorb(unsigned level, const Numbers& primes) { products_.absorb(level, primes); }

    /// For each level, g raised to the primes of all other levels: SeqSetup's w.
    [[nodiscard]] Numbers blocks(LimbView g) const;

private:
    Fold(Modulus modulus, Modulus order, std::size_t levels);

    Modulus modulus_;
    LevelProducts products_;
};

}  // namespace fsig::detail
