#pragma once

#include <mutex>
#include <vector>

#include "src/arith/modulus.hpp"

namespace fsig::detail {

/// The largest prime that fits in a limb. Products that are to be proved are also kept modulo this.
inline constexpr Limb check_prime = Limb{0} - 59;

/// For each level, the product of its public primes modulo a secret odd number. The products are in
/// secret memory, and the timing depends on the primes and the sizes only.
class LevelProducts {
public:
    /// `modulus` must be longer than any prime, and no prime wider than `max_packed_limbs`.
    LevelProducts(Modulus modulus, std::size_t levels);

    [[nodiscard]] const Modulus& modulus() const { return modulus_; }
    [[nodiscard]] std::size_t levels() const { return packs_.size(); }

    /// Multiplies in some of the primes of `level`'s block. Calls may come in any order and from
    /// any thread.
    void absorb(unsigned level, const Numbers& primes);

    /// For each level, the product of its own primes so far.
    [[nodiscard]] Numbers own() const;
    /// For each level, the product of the primes of all the other levels.
    [[nodiscard]] Numbers others() const;

private:
    Modulus modulus_;
    // Each level's product, divided by Montgomery's R once for each pack of primes that it
    // absorbed. `packs_` counts those packs.
    Numbers products_;
    std::vector<Limb> packs_;
    std::mutex mutex_;
};

}  // namespace fsig::detail
