#pragma once

#include "schemes/generic/iterated_sum.hpp"

/// The Merkle trees as the papers describe them, where fsig's own keep more nodes to update faster.
/// Errors: `invalid_argument` for a depth that is too large.
namespace rivals::paper_trees {

/// isum-paper(d,A), the iterated sum of Cronin et al.'s section 2.3. A key holds one seed and one
/// hash for each level. An update rebuilds the whole subtree that it enters, which is d/2 leaves on
/// average. Its public keys and signatures are those of isum(d,A).
[[nodiscard]] fsig::SchemePtr make_isum(std::uint64_t depth, const fsig::SchemePtr& a);

/// The isum(d,A) that has the same public keys, or null if `scheme` is no isum-paper(d,A).
[[nodiscard]] const fsig::detail::IteratedSum* our_form_of(const fsig::Scheme& scheme);

/// mmm-paper(u,A), their MMM. An upper isum-paper(u,A) certifies an isum-paper(i,A) for each epoch
/// i, which is built when the epoch begins. With u = 3 it is their "MMM 255".
[[nodiscard]] fsig::SchemePtr make_mmm(std::uint64_t upper_depth, const fsig::SchemePtr& a);

/// frog-flat(A), the variant in FROG's section III.C. It is mmm(A), but the public key lists all 64
/// upper keys, so a signature has no path to one. The secret has a seed for each, where the paper
/// would chain them.
[[nodiscard]] fsig::SchemePtr make_flat_frog(const fsig::SchemePtr& a);

}  // namespace rivals::paper_trees
