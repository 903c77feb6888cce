#pragma once

#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/level_products.hpp"

namespace fsig::detail {

/// Proves a setup's claims with the trapdoor p'q', by multiplying the primes together a second
/// time, as `Fold` did. It finds X = E mod 2l p'q', and then Q = base^floor(X / 2l). This is
/// exactly the Q that anyone could compute without the trapdoor, so it reveals nothing. The secrets
/// live in secret memory, and the timing depends on public values only.
///
/// Taking Q as a 2l-th root of result / base^r would be quicker still, and wrong: it would "prove"
/// parameters that were made with a wrong prime.
class TrapdoorProver {
public:
    /// `order` is p'q'. `claims` must outlive this.
    TrapdoorProver(const Claims& claims, const Modulus& order);

    /// Multiplies in some of the primes of `level`'s block. Calls may come in any order and from
    /// any thread.
    void absorb(unsigned level, const Numbers& primes);

    /// Makes the proof, and checks it against the absorbed primes before returning it. Call this
    /// only after every prime has been absorbed.
    /// Errors: `unsound`.
    [[nodiscard]] SetupProof proof() const;

private:
    [[nodiscard]] Numbers quotients() const;

    const Claims& claims_;
    std::size_t order_bits_;
    LevelProducts products_;  // mod l p'q', since Montgomery's product needs an odd modulus
    Remainders remainders_;
};

}  // namespace fsig::detail
