#pragma once

#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/checkpoint.hpp"

namespace fsig::detail {

/// Proves the claims from public values alone, in 1.5 double powers for each period. `checkpoint`
/// may be null.
[[nodiscard]] Divisions prove_without_trapdoor(const Claims& claims, const Checkpoint* checkpoint,
                                               const Progress& progress);

}  // namespace fsig::detail
