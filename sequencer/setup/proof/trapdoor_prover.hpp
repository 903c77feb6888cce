#pragma once

#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/level_products.hpp"

namespace fsig::detail {

/// Proves a setup's claims with the trapdoor. A second, public pass over the primes gives
/// r = E mod 2l, and the fold has E modulo the order. So floor(E / 2l), which is (E - r) / 2l,
/// takes one division modulo the order. The result is exactly the Q that anyone could compute
/// without the trapdoor, so it reveals nothing. The secrets live in secret memory, and the timing
/// depends on public values only.
///
/// That division would also "prove" a wrong E, and no audit would notice. So both passes also find
/// E modulo `check_prime`, with different code, and no proof is made unless they agree. A fault
/// that changes a product at random passes with a chance of 2^-64.
class TrapdoorProver {
public:
    /// `products` are those of a fold that has a check, and has absorbed every prime. They and
    /// `claims` must outlive this.
    TrapdoorProver(const Claims& claims, const LevelProducts& products)
        : claims_(claims), products_(products), remainders_(claims, check_prime) {}

    /// Multiplies in some of the primes of `level`'s block. Calls may come in any order and from
    /// any thread.
    void absorb(unsigned level, const Numbers& primes) { remainders_.absorb(level, primes); }

    /// Makes the proof, and checks it against the absorbed primes before returning it. Call this
    /// only after every prime has been absorbed.
    /// Errors: `unsound`.
    [[nodiscard]] SetupProof proof() const;

private:
    const Claims& claims_;
    const LevelProducts& products_;
    Remainders remainders_;
};

}  // namespace fsig::detail
