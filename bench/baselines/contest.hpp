#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "bench/timing/race.hpp"
#include "fsig/fsig.hpp"

namespace bench {

/// One of fsig's operations, and what it should stay close to.
struct Target {
    std::string name;
    std::string baseline_name;
    /// The most that ours may take, as a multiple of the baseline; 0 where none is set.
    double most;
    std::function<Entrant()> baseline;
    std::function<Entrant()> ours;
    /// For an entrant that takes minutes.
    unsigned most_rounds = ~0U;
};

using Targets = std::vector<Target>;

/// What every entrant signs.
inline constexpr auto message = [] {
    std::array<std::uint8_t, 32> bytes{};
    bytes.fill(7);
    return bytes;
}();

/// Throws if a timed operation went wrong.
void require(bool succeeded);

using SharedKey = std::shared_ptr<fsig::SecretKey>;

/// An HW scheme has the default profile, and 30 periods.
[[nodiscard]] SharedKey key_in_period(const std::string& scheme, std::uint64_t period);

[[nodiscard]] Entrant keygen_of(const std::string& scheme, unsigned threads = 1);
[[nodiscard]] Entrant signing_with(const SharedKey& key);

enum class Memory { none, kept };
/// With a new verifier each time, or with one that has seen this signature's certificates.
[[nodiscard]] Entrant verifying_for(const SharedKey& key, Memory memory);

/// With a new verifier for each of several keys, since the time can depend on the signature. One
/// operation is `checks` verifications.
[[nodiscard]] Entrant verifying_for_many(const std::string& scheme, std::uint64_t period,
                                         double checks = 1);

/// The compositions beside libsodium's Ed25519. Trees have this depth.
[[nodiscard]] Targets leaf_targets(unsigned depth);

/// An audit with a proof beside the search and a full audit, and a setup's proof beside the setup.
[[nodiscard]] Targets setup_targets(const fsig::SetupOptions& options);

/// kes-sum(6) beside the crate kes-summed-ed25519, from the library that kes-peer/ builds.
[[nodiscard]] Targets kes_targets(const std::string& peer_library);

/// WOTS+ beside SHA-256, and the FROGs in period 2^depth beside their leaves.
[[nodiscard]] Targets post_quantum_targets(unsigned depth);

/// frog in period 2^depth beside Botan's XMSS, in a build that found Botan.
[[nodiscard]] Targets xmss_targets(unsigned depth);

}  // namespace bench
