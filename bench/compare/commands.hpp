#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "fsig/fsig.hpp"

/// fsig-bench's commands, and the values of their flags.
namespace bench {

enum class Format { text, csv, json };

struct Common {
    bool quick = false;
    Format format = Format::text;
    fsig::Profile profile;
};

/// The default command: times keys of each scheme through their periods, and prints the results.
struct Comparison {
    std::vector<std::string> schemes;  ///< the default set if empty
    std::optional<std::uint64_t> periods, walk;
    std::optional<unsigned> runs;
    bool scaling = false;
    bool rivals = false;  ///< also time the schemes of bench/rivals/

    void run(const Common& common) const;
};

/// Prints how each family's costs grow from 2^12 to 2^32 periods.
void run_scaling(const Common& common);

/// A workload. metrics.hpp defines R1 and R2*.
struct Job {
    double verifications;         ///< per signature (R1)
    double signatures;            ///< per update (R2*)
    std::uint64_t needed;         ///< periods that a key must have
    std::uint64_t expected;       ///< periods that it will probably use
    const char* every = nullptr;  ///< the length of a period, if the clock sets it
};

[[nodiscard]] const std::map<std::string, Job>& presets();

/// Ranks the schemes for one job.
struct Advice {
    std::optional<std::string> preset;
    std::optional<double> verifications, signatures;  ///< R1 and R2*
    std::optional<std::uint64_t> needed, expected, most_signature_bytes;
    std::optional<double> most_update_seconds;
    bool post_quantum = false;
    bool no_trusted_setup = false;
    bool has_profile = false;          ///< whether --profile was given
    bool cached = false;               ///< verifiers remember certificates and tables
    std::vector<std::string> schemes;  ///< besides the usual candidates

    void run(const Common& common) const;
};

}  // namespace bench
