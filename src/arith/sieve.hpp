#pragma once

#include <cstdint>
#include <vector>

#include "src/arith/limbs.hpp"

namespace fsig::detail {

/// Tries numbers of one width against the odd primes below a bound, without dividing.
///
/// The primes come in groups whose product fits in a limb, smallest first, so that a caller can
/// drop most numbers after a few groups. Timing depends on the groups asked for and nothing else.
class Sieve {
public:
    static constexpr std::size_t max_limbs = 128;

    Sieve(std::size_t limbs, std::uint32_t bound);

    [[nodiscard]] std::size_t groups() const { return groups_.size(); }

    /// Whether no prime of groups [first, end) divides n, nor n - 1 if `Safe`. The second keeps
    /// those primes out of (n - 1) / 2.
    template <bool Safe, std::size_t Limbs = std::dynamic_extent>
    [[nodiscard]] bool passes(std::span<const Limb, Limbs> n, std::size_t first,
                              std::size_t end) const {
        using Wide = unsigned __int128;
        Limb divided = 0;
        for (std::size_t g = first; g < end; ++g) {
            // One Montgomery step takes the weighted sum to a limb that is n mod the product.
            const Group& group = groups_[g];
            const Limb* weights = &weights_[g * n.size()];
            Wide sum = 0;
            for (std::size_t i = 0; i < n.size(); ++i) sum += Wide{n[i]} * weights[i];
            const Limb q = static_cast<Limb>(sum) * group.product_inverse;
            const Limb rest = static_cast<Limb>(sum >> 64) + group.product -
                              static_cast<Limb>(Wide{q} * group.product >> 64);
            for (std::size_t i = group.first_prime; i < group.end_prime; ++i) {
                // Multiplying by 1/p mod 2^64 maps the multiples of p, and only those, to the
                // quotients 0 to max_quotient. `rest` is at least 1.
                const auto [inverse, max_quotient] = primes_[i];
                divided += static_cast<Limb>(rest * inverse <= max_quotient);
                if (Safe) divided += static_cast<Limb>((rest - 1) * inverse <= max_quotient);
            }
        }
        return divided == 0;
    }

private:
    struct Prime {
        Limb inverse;
        Limb max_quotient;
    };
    struct Group {
        Limb product;
        Limb product_inverse;
        std::size_t first_prime;
        std::size_t end_prime;
    };

    std::vector<Prime> primes_;
    std::vector<Group> groups_;
    std::vector<Limb> weights_;  // for each group and limb i, 2^(64 (i + 1)) mod the product
};

}  // namespace fsig::detail
