#pragma once

#include "tests/support/support.hpp"

namespace test {

/// What every scheme must do, through its whole life or the first `most_periods` of it. A longer
/// life is then jumped to its last period, if that is quick.
void check_conformance(const fsig::SchemePtr& scheme, Random& random,
                       std::uint64_t most_periods = 70);

}  // namespace test
