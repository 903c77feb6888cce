#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bench/timing/race.hpp"
#include "fsig/parameters.hpp"

namespace bench {

/// An operation as the NTL transcription does it, and as fsig does.
struct Contest {
    std::string name;
    /// The speed-up to reach on one thread, then on two; 0 where none is set.
    std::vector<double> targets;
    std::function<Entrant()> baseline;
    /// Called once for each back end, with that back end current.
    std::function<Entrant()> ours;
};

/// Everything that follows a setup, on these parameters for both sides.
[[nodiscard]] std::vector<Contest> key_contests(const fsig::Parameters& parameters);

[[nodiscard]] Contest setup_contest(const fsig::SetupOptions& options);

}  // namespace bench
