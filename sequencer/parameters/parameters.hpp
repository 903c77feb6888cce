#pragma once

#include "fsig/parameters.hpp"
#include "sequencer/parameters/domain.hpp"

namespace fsig::detail {

/// The data behind `Parameters`: HW's public parameters pp, plus the generator g, which an audit
/// needs.
struct ParametersData {
    Domain domain;
    Numbers g;
    SequencerState state;  ///< the state at index 1, whose one component has v = g
    Origin origin = Origin::own_modulus;

    /// Y: g raised to all the primes.
    [[nodiscard]] Numbers y() const;
};

}  // namespace fsig::detail
