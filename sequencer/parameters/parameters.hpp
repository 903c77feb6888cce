#pragma once

#include "fsig/parameters.hpp"
#include "sequencer/parameters/domain.hpp"

namespace fsig::detail {

/// HW's pp, and g so that it can be audited.
struct ParametersData {
    Domain domain;
    Numbers g;
    SequencerState state;  ///< of g alone, at index 1
    Origin origin = Origin::own_modulus;

    /// Y: g raised to all the primes.
    [[nodiscard]] Numbers y() const;
};

}  // namespace fsig::detail
