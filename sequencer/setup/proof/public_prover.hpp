#pragma once

#include "sequencer/setup/proof/claims.hpp"
#include "sequencer/setup/work/checkpoint.hpp"

namespace fsig::detail {

/// Proves the claims without the factors of N. For each period, it costs 1.5 double exponentiations
/// (of the form a^x * b^y). `checkpoint` is a setup or audit checkpoint, or null.
[[nodiscard]] Divisions prove_without_trapdoor(const Claims& claims, const Checkpoint* checkpoint);

}  // namespace fsig::detail
