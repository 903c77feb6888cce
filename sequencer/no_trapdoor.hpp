#pragma once

#include "sequencer/checkpoint.hpp"
#include "sequencer/domain.hpp"

namespace fsig::detail {

/// A square that comes from a hash of the domain, so that nobody chose it.
[[nodiscard]] Numbers hashed_generator(const DomainData& domain);

/// What `Fold::blocks` gives, from public values alone. `checkpoint` may be null.
[[nodiscard]] Numbers blocks_without_trapdoor(const DomainData& domain, LimbView g,
                                              const Checkpoint* checkpoint,
                                              const Progress& progress);

}  // namespace fsig::detail
