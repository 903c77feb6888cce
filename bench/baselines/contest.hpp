#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "bench/timing/race.hpp"
#include "fsig/fsig.hpp"

namespace bench {

/// One of fsig's operations, timed beside another way of doing the same work.
struct Contest {
    std::string name;
    std::string baseline_name;
    /// The target: the most time that fsig may take, as a multiple of the baseline's. 0 means none.
    double most;
    std::function<Entrant()> baseline;
    /// Makes fsig's entrant. It is called once for each back end that is timed, with that back end
    /// selected.
    std::function<Entrant()> ours;
    /// Limits the rounds, for an entrant that takes minutes.
    unsigned most_rounds = ~0U;
    /// Whether to time fsig on every arithmetic back end, and not only on the default one.
    bool on_every_backend = false;
    /// If it is set, fsig is also timed on two threads, with this target.
    std::optional<double> most_on_two_threads{};
    /// A target of another kind: the most seconds that fsig may take beyond the baseline.
    std::optional<double> most_added_seconds{};
};

using Contests = std::vector<Contest>;

/// What every entrant signs.
inline constexpr auto message = [] {
    std::array<std::uint8_t, 32> bytes{};
    bytes.fill(7);
    return bytes;
}();

/// Throws if a timed operation went wrong.
void require(bool succeeded);

/// Loads a shared library of other code, and finds a function in it.
[[nodiscard]] void* peer_function(const std::string& library, const char* name);

using SharedKey = std::shared_ptr<fsig::SecretKey>;

/// Makes a new key and moves it to `period`. An HW scheme gets the default profile and 30 periods.
[[nodiscard]] SharedKey key_in_period(const std::string& scheme, std::uint64_t period);

[[nodiscard]] Entrant keygen_of(const std::string& scheme, unsigned threads = 1);
[[nodiscard]] Entrant signing_with(const SharedKey& key);

enum class Memory { none, kept };
/// Times verification. `Memory::none` uses a new verifier each time. `Memory::kept` reuses one that
/// has already seen this signature's certificates.
[[nodiscard]] Entrant verifying_for(const SharedKey& key, Memory memory);

/// Times verification with a new verifier for each of several keys, since the time can depend on
/// the signature. One operation is `checks` verifications.
[[nodiscard]] Entrant verifying_for_many(const std::string& scheme, std::uint64_t period,
                                         double checks = 1);

/// The HW schemes beside the NTL transcription of the paper, both on these parameters.
[[nodiscard]] Contests ntl_contests(const fsig::Parameters& parameters);

/// One operation of hw-ro alone beside its share of a batch.
[[nodiscard]] Contests batch_contests(const fsig::Parameters& parameters);

/// Long powers beside those of Intel's crypto_mb, from a shared library of it.
[[nodiscard]] Contest crypto_mb_contest(const std::string& peer_library,
                                        const fsig::Parameters& parameters);

/// A whole setup beside the NTL transcription.
[[nodiscard]] Contest ntl_setup_contest(const fsig::SetupOptions& options);

/// The composed schemes beside their leaves and other libraries. `kes_peer` is the library that
/// kes-peer/ builds, or empty to leave it out.
[[nodiscard]] Contests scheme_contests(const std::string& kes_peer, bool smoke);

/// An audit with a proof beside the search and a full audit, and setups beside the search.
[[nodiscard]] Contests setup_contests(const fsig::SetupOptions& options);

/// A request to an agent beside the same work in the library, and reading a keyring of that many
/// keys beside reading its files.
[[nodiscard]] Contests agent_contests(const fsig::Parameters& parameters, std::size_t keyring_size);

/// A sentence that gives an agent's memory after a hundredth of that many requests, and after all.
[[nodiscard]] std::string agent_memory_after(const fsig::Parameters& parameters,
                                             std::size_t requests);

/// A record that a log's writer acknowledges, beside a bare round trip on a Unix socket.
[[nodiscard]] Contests log_contests();

/// A sentence that gives a writer's memory while 100 clients send it that many records.
[[nodiscard]] std::string writer_memory_after(std::size_t records);

/// frog in period 2^depth beside Botan's XMSS, in a build that found Botan.
[[nodiscard]] Contests xmss_contests(unsigned depth);

}  // namespace bench
