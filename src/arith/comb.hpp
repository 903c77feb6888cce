#pragma once

#include <memory>
#include <mutex>

#include "src/arith/lanes.hpp"

/// Lim and Lee's *comb* method for fixed-base exponentiation: a precomputed table of powers of one
/// base saves most of the squarings.
namespace fsig::detail {

/// Row d of a comb's table is the product of base^(2^(i * spacing)) over the set bits i of d.
/// Column c of an exponent is its bits c, c + spacing, c + 2 * spacing and so on, read as such a d.
struct CombShape {
    unsigned teeth;
    std::size_t spacing;

    CombShape(std::size_t exponent_bits, unsigned tooth_count)
        : teeth(tooth_count), spacing((exponent_bits + tooth_count - 1) / tooth_count) {}

    [[nodiscard]] std::size_t rows() const { return std::size_t{1} << teeth; }

    [[nodiscard]] Limb column(LimbView exponent, std::size_t c) const {
        Limb d = 0;
        for (unsigned i = 0; i < teeth; ++i) d |= bits_at(exponent, c + i * spacing, 1) << i;
        return d;
    }
};

/// Fills `table`, made by `lanes`, with `blocks` combs for the bases. Comb b is for their
/// 2^(b * block_columns)-th powers, so it serves that many columns further up.
void fill_combs(Lanes& lanes, Numbers& table, const PerLane<LimbView>& bases, CombShape shape,
                std::size_t blocks, std::size_t block_columns);

struct Comb {
    CombShape shape;
    Numbers table;  ///< rows of one lane
};

/// A residue that is raised to many public exponents. It builds a small comb, and later a larger
/// one, once it has been used often enough to repay the cost. Threads may share it.
class FixedBase {
public:
    /// `modulus` and `base` must outlive this.
    FixedBase(const Modulus& modulus, LimbView base, std::size_t exponent_bits, Secrecy secrecy)
        : modulus_(modulus), base_(base), exponent_bits_(exponent_bits), secrecy_(secrecy) {}

    [[nodiscard]] LimbView base() const { return base_; }

    /// Records that `uses` more powers are about to be computed. Returns the comb to compute them
    /// with, or null if a comb is not yet worth building.
    [[nodiscard]] std::shared_ptr<const Comb> comb_for(std::size_t uses) const;

private:
    const Modulus& modulus_;
    LimbView base_;
    std::size_t exponent_bits_;
    Secrecy secrecy_;

    mutable std::mutex mutex_;
    mutable std::size_t uses_ = 0;
    mutable std::shared_ptr<const Comb> comb_;
};

}  // namespace fsig::detail
