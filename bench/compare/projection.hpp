#pragma once

#include "bench/compare/metrics.hpp"
#include "bench/compare/setups.hpp"

/// Extrapolates from the keys that could be measured to a larger key or a longer life.
namespace bench {

struct Projection {
    Figure keygen, update, worst_update, sign, verify;  ///< in seconds
    std::size_t signature_bytes;                        ///< in the last period of the life

    [[nodiscard]] Costs costs(std::uint64_t life) const {
        return {keygen.value, sign.value, verify.value,
                amortised_update(keygen.value, update.value, static_cast<double>(life))};
    }
};

/// The costs of `real` through its first `life` periods. `model` holds measurements of the same
/// scheme, or of one that signs and verifies alike but has smaller trees. Keygen and updates are
/// scaled by the two schemes' own estimates, which count leaf keys and exponentiations.
[[nodiscard]] Projection project(const Lifetime& model, const fsig::Scheme& real,
                                 std::uint64_t life);

/// Whether the scheme estimates its updates. If not, `project` knows only the periods that were
/// walked.
[[nodiscard]] bool states_its_costs(const fsig::Scheme& scheme, std::uint64_t life);

/// The families of Cronin et al.: as fsig has them, and on the paper's own form of the iterated
/// sum.
enum class Family { bmtree, isum, product, mmm, isum_paper, product_paper, mmm_paper };

/// The name of the family's scheme that is built on `leaf` and has about 2^depth periods or more.
[[nodiscard]] std::string member_name(Family family, unsigned depth, const std::string& leaf);

/// The scheme that `member_name` names, if its keygen takes at most about `most_seconds`. Otherwise
/// a smaller scheme, to be measured as the `model` for `project`.
[[nodiscard]] Subject model_for(Family family, unsigned depth, const std::string& leaf,
                                double most_seconds);

}  // namespace bench
