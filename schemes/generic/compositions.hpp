#pragma once

#include "fsig/scheme.hpp"

/// The generic schemes of Cronin, Jamin, Malkin and McDaniel (their section 2.3).
/// docs/format.md gives their keys and signatures.
namespace fsig::detail {

/// The largest depth of a Merkle tree, and then that of a Bellare-Miner tree or an iterated
/// product.
inline constexpr unsigned max_merkle_depth = 63;
inline constexpr unsigned max_certified_depth = 64;

[[nodiscard]] SchemePtr make_sum(SchemePtr a, SchemePtr b);
[[nodiscard]] SchemePtr make_product(const SchemePtr& a, const SchemePtr& b);
[[nodiscard]] SchemePtr make_iterated_sum(unsigned depth, SchemePtr a);
[[nodiscard]] SchemePtr make_iterated_product(unsigned squarings, const SchemePtr& a);
[[nodiscard]] SchemePtr make_bellare_miner(unsigned depth, SchemePtr a);
[[nodiscard]] SchemePtr make_mmm(const SchemePtr& a);

/// mmm has 2^`mmm_upper_depth` epochs. This makes it with any upper scheme that has as many
/// periods.
inline constexpr unsigned mmm_upper_depth = 6;
[[nodiscard]] SchemePtr make_mmm_under(std::string name, const SchemePtr& upper,
                                       const SchemePtr& a);

}  // namespace fsig::detail
