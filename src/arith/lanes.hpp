#pragma once

#include <array>
#include <functional>
#include <span>

#include "src/arith/modulus.hpp"

namespace fsig::detail {

/// One value for each lane. Entries past `Lanes::count()` are ignored.
template <class T>
using PerLane = std::array<T, max_lanes>;

/// Montgomery arithmetic on a few numbers at once, one in each SIMD *lane*. It runs on the narrow
/// kernel for one number, on the wide one for more. It works on *rows*, as `Kernel` lays them out,
/// in constant time. One thread uses it at a time.
class Lanes {
public:
    /// A lane for each modulus. All have the same size and back end. `secrecy` is that of the
    /// scratch memory, which may be open only if the moduli and all the numbers are public.
    explicit Lanes(std::span<const Modulus* const> moduli, Secrecy secrecy = Secrecy::secret);
    Lanes(const Modulus& modulus, std::size_t count, Secrecy secrecy = Secrecy::secret);

    [[nodiscard]] std::size_t count() const { return count_; }
    /// The distance between one lane's digits in a row.
    [[nodiscard]] std::size_t stride() const { return kernel_->lanes; }

    [[nodiscard]] Numbers rows(std::size_t count, Secrecy secrecy) const {
        return {count, row_limbs_, secrecy};
    }

    /// Converts numbers into Montgomery form. They must be no longer than the modulus.
    void enter(LimbSpan row, const PerLane<LimbView>& numbers);
    void enter_one(LimbSpan row);
    /// Loads residues without converting them. In Montgomery form, a residue x then stands for x /
    /// R.
    void load(LimbSpan row, const PerLane<LimbView>& residues) const;
    /// Converts a row out of Montgomery form, into fully reduced residues.
    void leave(const PerLane<LimbSpan>& residues, LimbView row);

    /// Passes on the carries in a row of one lane, so that the wide kernel can take its digits.
    void settle(LimbSpan row) const;

    /// `out` may be `a` or `b`.
    void multiply(LimbSpan out, LimbView a, LimbView b) {
        kernel_->multiply(out.data(), a.data(), b.data(), modulus_, digits_, scratch_);
    }
    void square(LimbSpan out, LimbView a) {
        kernel_->square(out.data(), a.data(), modulus_, digits_, scratch_);
    }

    /// The largest w for which a product may be shifted by any count below 2^w, and then squared.
    /// It is 0 if R leaves no room for that, and on a narrow kernel, whose digits may carry.
    [[nodiscard]] unsigned shift_window() const;
    /// Multiplies lane l by 2^counts[l], without reducing it. The counts may be secret.
    void shift(LimbSpan row, const PerLane<Limb>& counts) const;

    /// table[first + i] = bases^i, for each i below `count`, which is at least 2.
    void fill_powers(Numbers& table, std::size_t first, std::size_t count,
                     const PerLane<LimbView>& bases);

    /// Lane l of `out` = lane l of table[first + choice[l]], for secret choices below `count`.
    void select(LimbSpan out, const Numbers& table, std::size_t first, std::size_t count,
                const PerLane<Limb>& choice) const {
        kernel_->select(out.data(), table[first].data(), count, row_limbs_, choice.data());
    }

    /// Lane l of `out` = the digits at `from[l]`, `stride` apart. The addresses can leak through
    /// timing, so they must not depend on a secret.
    void gather(LimbSpan out, const PerLane<const Limb*>& from, std::size_t stride) const;

private:
    enum Row : std::size_t { r_squared, unit, temporary, own_rows };

    void split(LimbSpan row, std::size_t lane, LimbView number) const;
    void join(LimbSpan number, LimbView row, std::size_t lane) const;

    PerLane<const Modulus*> moduli_{};
    std::size_t count_;
    const Kernel* kernel_;
    unsigned digit_bits_;
    std::size_t digits_;
    std::size_t row_limbs_;
    Numbers memory_;  // the rows above, then the kernel's modulus and scratch
    Limb* modulus_;
    Limb* scratch_;
};

/// Cuts `count` independent jobs of equal cost into groups that one `Lanes` can hold, so that the
/// available threads finish soonest, and runs them.
void for_each_group(const Arithmetic& arithmetic, std::size_t count,
                    const std::function<void(std::size_t first, std::size_t size)>& run);

}  // namespace fsig::detail
