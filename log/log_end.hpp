#pragma once

#include "formats/seal.hpp"
#include "fsig/log.hpp"

namespace fsig::detail {

/// Gives the status of a log whose seals are all genuine, by where and when it ends. `began` is the
/// time at which the seals' size was read, since verifying a long log takes a while.
void judge_end(LogReport& report, const TrustedKey& trusted, const Seal& last,
               const LogVerifyOptions& options, Time began);

}  // namespace fsig::detail
