#pragma once

#include "sequencer/engine/plan.hpp"
#include "sequencer/engine/state.hpp"

namespace fsig::detail {

/// Carries out `plan` as batches of powers. Component j of source i is sources[i * len + j]. The
/// targets are returned in the same arrangement, and are secret if the sources are.
[[nodiscard]] Numbers derive(const PublicInputs& inputs, Plan plan, const Numbers& sources,
                             std::size_t len, const Progress& progress);

}  // namespace fsig::detail
