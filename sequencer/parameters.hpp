#pragma once

#include "fsig/parameters.hpp"
#include "sequencer/domain.hpp"

namespace fsig::detail {

/// HW's pp, and g so that it can be audited.
struct ParametersData {
    Domain domain;
    Numbers g;
    SequencerState state;  ///< of g alone, at index 1
};

}  // namespace fsig::detail
