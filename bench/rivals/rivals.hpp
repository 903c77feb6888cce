#pragma once

#include "fsig/parameters.hpp"
#include "fsig/scheme.hpp"

/// The *rivals*: schemes that our papers build or measure themselves against, and in which nobody
/// should keep a key. Only fsig-bench knows them. docs/benchmark.md says why each is left out of
/// the library.
namespace rivals {

/// Registers every rival. Keys of itkis-reyzin get the sizes of `profile`, so that they compare
/// fairly with the HW schemes. Call this only once.
void register_all(const fsig::Profile& profile);

/// Whether a scheme is a rival, or has one among its parts.
[[nodiscard]] bool has_rival(const fsig::Scheme& scheme);

}  // namespace rivals
