#pragma once

#include "sequencer/domain.hpp"
#include "sequencer/index_set.hpp"

namespace fsig::detail {

/// A public value on its way through the primes of some indices. With no trapdoor there is no way
/// but one after another.
struct Chain {
    LimbSpan value;
    IndexSet left;
};

/// Takes every unfinished chain equally far, side by side on the lanes and threads at hand, for
/// well under a second. Returns how many primes each took, which is 0 if all were finished.
std::uint64_t advance_chains(const DomainData& domain, std::span<Chain> chains);

}  // namespace fsig::detail
