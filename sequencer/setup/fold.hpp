#pragma once

#include <optional>

#include "sequencer/setup/work/level_products.hpp"

namespace fsig::detail {

/// The secret half of setup, called the *fold*. It knows the order of the squares mod N, which is
/// the *trapdoor*. So it can multiply the primes together modulo that order, where anyone else must
/// raise g to each prime in turn. Its data is in secret memory. Its timing depends only on public
/// values, except for the leak described at `reduce` in src/arith/limbs.hpp.
///
/// The paper reduces mod phi(N) = 4p'q', where p = 2p' + 1 and q = 2q' + 1. We use p'q', which
/// works as well because g is a square, and which is odd.
class Fold {
public:
    /// A fold that is to be proved also keeps its products modulo `check_prime`, so that the prover
    /// can check them.
    enum class Check { no, yes };

    /// N is pq. `p` and `q` must be distinct safe primes of `prime_bits` bits, with their top two
    /// bits set.
    Fold(LimbView p, LimbView q, std::size_t prime_bits, unsigned levels, Check check = Check::no);

    /// A new fold for the same modulus, which has absorbed no primes yet.
    [[nodiscard]] Fold afresh() const;
    /// The lowest level in which this fold and `other` have absorbed different primes, if any.
    [[nodiscard]] std::optional<unsigned> first_difference(const Fold& other) const;

    [[nodiscard]] const Modulus& modulus() const { return modulus_; }
    /// Its modulus is p'q', the order of the squares, times `check_prime` if it has a check.
    [[nodiscard]] const LevelProducts& products() const { return products_; }

    /// A random generator of the squares mod N.
    [[nodiscard]] Numbers random_generator() const;

    /// Multiplies in some of the primes of `level`'s block. Calls may come in any order and from
    /// any thread.
    void absorb(unsigned level, const Numbers& primes) { products_.absorb(level, primes); }

    /// For each level, the product of the primes of all other levels, as in `products`.
    [[nodiscard]] Numbers block_exponents() const { return products_.others(); }
    /// For each level, g raised to the primes of all other levels: SeqSetup's w.
    [[nodiscard]] Numbers blocks(LimbView g) const;

private:
    Fold(Modulus modulus, Modulus order, std::size_t levels);
    [[nodiscard]] const Modulus& order() const { return products_.modulus(); }

    Modulus modulus_;
    LevelProducts products_;
};

}  // namespace fsig::detail
