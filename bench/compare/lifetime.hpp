#pragma once

#include <algorithm>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "bench/timing/timing.hpp"
#include "fsig/fsig.hpp"

/// Times keys through their lives, as Cronin et al. do (their section 3.2). A *walk* takes a new
/// key through its first periods, and signs, verifies and updates in each.
namespace bench {

/// How a figure was obtained, from the most direct way to the least.
enum class Basis {
    measured,
    shaped,  ///< measured on `shaped_parameters` (setups.hpp), with no real setup
    extrapolated
};

/// A time in seconds or a size in bytes, with how far it can be trusted.
struct Figure {
    double value;
    Basis basis;
    bool noisy = false;

    [[nodiscard]] static Figure of(const Timing& timing, Basis basis = Basis::measured) {
        return {timing.median, basis, timing.noisy};
    }
    /// The sum has the weaker of the two bases.
    friend Figure operator+(const Figure& a, const Figure& b) {
        return {a.value + b.value, std::max(a.basis, b.basis), a.noisy || b.noisy};
    }
    friend Figure operator*(const Figure& a, double factor) {
        return {a.value * factor, a.basis, a.noisy};
    }
};

/// A scheme to time.
struct Subject {
    std::string label;
    fsig::SchemePtr scheme;
    /// Shaped parameters give valid signatures only in period 0, so with them all signing is timed
    /// in that period.
    Basis basis = Basis::measured;
};

struct Effort {
    unsigned runs;
    /// How many periods to walk through, or all of them if the key has fewer.
    std::uint64_t walk;
    /// The first run's walk stops after this long. Later runs walk as many periods as it did.
    double walk_seconds = std::numeric_limits<double>::infinity();
    /// The time allowed for more runs of the subjects that turn out noisy. By default it is as long
    /// as the first `runs` took, and at least 2 s.
    std::optional<double> spare_seconds{};
};

/// The results for one subject. Each run gives a mean time in seconds for each operation, and a
/// `Timing` holds the least, median and greatest of those means.
struct Lifetime {
    Subject subject;
    std::size_t runs = 0;
    std::uint64_t walked = 0;
    Timing keygen{};
    Timing update{};         ///< 0 for a scheme with only one period
    Timing worst_update{};   ///< the update whose median over the runs is slowest
    Timing sign{};           ///< a period's first signature, without any update it causes
    Timing verify{};         ///< with a new verifier
    Timing verify_cached{};  ///< with one that has just verified in the same period
    /// The median time of each update in order, starting with the update into period 1.
    std::vector<double> updates{};
    /// The largest sizes seen during the walk.
    std::size_t signature_bytes = 0;
    std::size_t secret_key_bytes = 0;  ///< with what the key caches in memory
    bool caches = false;

    [[nodiscard]] bool noisy() const {
        return keygen.noisy || update.noisy || worst_update.noisy || sign.noisy || verify.noisy ||
               verify_cached.noisy;
    }
};

/// Each run gives every subject a new key. Each key's walk is cut into at least 16 parts, and the
/// keys take turns at them, so that a change in the machine's speed affects them all equally. A
/// subject with a noisy figure then gets up to `most_repeats` more runs. Progress goes to the
/// caller's `fsig::ProgressScope`.
[[nodiscard]] std::vector<Lifetime> measure(const std::vector<Subject>& subjects,
                                            const Effort& effort);

/// Roughly how long `measure` takes for one subject.
[[nodiscard]] double seconds_to_measure(const fsig::Scheme& scheme, const Effort& effort);

}  // namespace bench
