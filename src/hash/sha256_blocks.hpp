#pragma once

#include <array>
#include <cstdint>
#include <span>

/// SHA-256's bare compression function, on many independent blocks. It copies them only to
/// registers and the stack, so they may be secret.
namespace fsig::detail {

/// A state or half a block, as the numbers that SHA-256 reads from big-endian bytes.
using Sha256Words = std::array<std::uint32_t, 8>;

[[nodiscard]] const Sha256Words& sha256_first_state();

/// `out` = the state after `state` takes the block whose halves are `left` and `right`.
struct Sha256Step {
    Sha256Words* out;
    const Sha256Words* state;
    const Sha256Words* left;
    const Sha256Words* right;
};

/// A step may overwrite its own inputs, but no other step's.
using Sha256Steps = void (*)(std::span<const Sha256Step> steps);

/// The fastest code that this CPU can run on vectors of at most `vector_lanes` limbs. With one lane
/// it is OpenSSL's. Tests clear `may_use_sha` to get the code for CPUs without SHA instructions.
[[nodiscard]] Sha256Steps sha256_steps(std::size_t vector_lanes, bool may_use_sha = true);

}  // namespace fsig::detail
