#pragma once

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "fsig/progress.hpp"
#include "sequencer/engine/layout.hpp"
#include "src/arith/integer.hpp"
#include "src/arith/modulus.hpp"

namespace fsig::detail {

/// The paper's H, which gives each index its exponent. It is asked for many indices at once.
using Exponents = std::function<std::vector<PublicInteger>(std::span<const std::uint64_t>)>;

/// The public inputs of SeqSetup, which never change: N, H, and the number of levels, which fixes
/// T.
struct PublicInputs {
    Modulus modulus;
    unsigned levels;
    Exponents exponents;
};

using SharedInputs = std::shared_ptr<const PublicInputs>;

/// The paper's state at one index. It has a *slot* for the current root and one for each tuple, in
/// the order of `covers_at`. Each slot holds `len` numbers.
struct SequencerState {
    SharedInputs inputs;
    std::uint64_t index;
    std::size_t len;
    Numbers values;  ///< component j of slot i is values[i * len + j]
};

}  // namespace fsig::detail
