#pragma once

#include <atomic>
#include <filesystem>

#include "fsig/parameters.hpp"
#include "sequencer/parameters/domain.hpp"

namespace fsig::detail {

/// What this process knows about one `Parameters` and its copies, apart from their contents.
struct ParametersHistory {
    /// The absolute path that they were read from. It is set before they are shared.
    std::optional<std::filesystem::path> file;
    std::atomic<bool> is_right{false};     ///< they were made or audited
    std::atomic<bool> is_accepted{false};  ///< they have passed `check_parameters`
};

/// The data behind `Parameters`: HW's public parameters pp, plus the generator g, which an audit
/// needs.
struct ParametersData {
    Domain domain;
    Numbers g;
    SequencerState state;  ///< the state at index 1, whose one component has v = g
    Origin origin = Origin::own_modulus;
    std::unique_ptr<ParametersHistory> history = std::make_unique<ParametersHistory>();

    /// Y: g raised to all the primes.
    [[nodiscard]] Numbers y() const;
};

}  // namespace fsig::detail
