#pragma once

#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/level_products.hpp"

namespace fsig::detail {

/// Proves a setup's claims with a second fold. It finds X = E mod 2l p'q', and then
/// Q = base^floor(X / 2l). That is the very Q that anyone could compute, so it reveals nothing.
/// The secrets live in secret memory, and the timing depends on public values only.
///
/// Taking Q as a 2l-th root of result / base^r would be quicker still, and wrong: it would "prove"
/// parameters that were made with a wrong prime.
class TrapdoorProver {
public:
    /// `order` is p'q'. `claims` must outlive this.
    TrapdoorProver(const Claims& claims, const Modulus& order);

    /// Takes some of the primes of `level`'s block, in any order and from any thread.
    void absorb(unsigned level, const Numbers& primes);

    /// Call it once every prime has been absorbed. It checks the proof against those primes first.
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
