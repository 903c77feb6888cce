#pragma once

#include <functional>
#include <span>
#include <vector>

#include "fsig/prime_hash.hpp"
#include "fsig/progress.hpp"
#include "sequencer/engine/plan.hpp"
#include "src/arith/integer.hpp"
#include "src/arith/modulus.hpp"

namespace fsig::detail {

/// H, for many indices at once.
using Exponents = std::function<std::vector<PublicInteger>(std::span<const std::uint64_t>)>;

[[nodiscard]] Exponents prime_exponents(const PrimeHash& hash);

/// N, T and H.
struct Sequence {
    Modulus modulus;
    unsigned levels;
    Exponents exponents;

    /// Carries out `plan`. Component j of source i is sources[i * len + j], and the targets come
    /// back in the same arrangement, with the sources' secrecy.
    [[nodiscard]] Numbers derive(Plan plan, const Numbers& sources, std::size_t len,
                                 const Progress& progress) const;
};

}  // namespace fsig::detail
