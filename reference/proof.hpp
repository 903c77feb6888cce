#pragma once

#include "reference/schemes.hpp"

/// Wesolowski's proof of exponentiation, applied to a setup as docs/format.md has it. This is not
/// in HW's paper. Each exponent is written out whole, so it suits small T only.
namespace paper {

/// Returns the proof: one element Q for each level, and then one for g. `l` is the challenge prime.
Elements ProveSetup(const PublicParameters& pp, const ZZ& g, const ZZ& l);

bool VerifySetup(const PublicParameters& pp, const ZZ& g, const ZZ& l, const Elements& Q);

}  // namespace paper
