#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/running_signer.hpp"

/// An *agent* is a long-running process that holds one key, moves it on time, and signs for clients
/// that connect to its Unix socket. docs/agent.md is the guide, and docs/format.md has the
/// protocol.
///
/// A client can ask only for the status, and for signatures on digests. The agent builds each
/// statement itself, so no client can get the key, a revocation or a log's seal, or choose a
/// period.
namespace fsig {

inline constexpr std::size_t max_agent_digests = 256;  ///< in one request
inline constexpr std::size_t max_agent_request_bytes = std::size_t{16} << 10;
inline constexpr std::size_t max_agent_clients = 128;  ///< at once, if `ulimit -n` allows it
inline constexpr std::size_t max_agent_namespaces = 64;

struct AgentOptions {
    /// The only namespaces to sign for. If there are none, every namespace is allowed.
    std::vector<std::string> namespaces{};
    /// The rate of a counting key's pace; see fsig/signer.hpp. By default it is the rate at which
    /// the key lasts ten years. Past the pace, requests share a period, or wait for their turn if
    /// the key is single-sign.
    std::optional<std::uint32_t> periods_per_minute{};
    /// How long a client may take to send a whole request or to read a whole reply, and how long it
    /// may stay connected without doing either.
    std::chrono::milliseconds idle_time = std::chrono::seconds(10);
    /// Gets one line for each signature, move and refusal. It is called on a thread of its own.
    /// The line quotes a client's text, so escape it. A signature is sent only once
    /// the call for its line has returned without throwing. While a call blocks, requests are
    /// refused and the key follows the clock, but the agent's destructor waits for that call.
    std::function<void(const std::string& line)> log{};
    /// Is called once the socket's place is sure, and before the socket is there. Publish a new
    /// public key here: an agent that cannot start then replaces nothing, and no client comes too
    /// early.
    std::function<void()> before_listening{};
};

/// Serves a key on threads of its own, for as long as it exists.
///
/// The socket has mode 0600, and only this process's user and root may connect. There is no other
/// authentication, so whoever can connect can sign in the current period.
class FSIG_API Agent {
public:
    /// Replaces a socket that nobody listens on, such as one left by a crash.
    /// Errors: `key_in_use` if something listens there; `storage`; `invalid_argument` and
    /// `too_large` for the options; `wrong_use` for a log's key.
    Agent(Signer signer, const std::filesystem::path& socket, const AgentOptions& options = {});
    Agent(const Agent&) = delete;
    Agent& operator=(const Agent&) = delete;
    /// Removes the socket, answers the requests that have already arrived unless they must wait for
    /// the pace, and closes the signer.
    ~Agent();

    /// Adds a line to the agent's log, and does not wait for it to be written.
    void log(std::string line) const;

    /// If its socket is removed, the agent makes a new one within a second. Once it has failed to
    /// for five seconds, this returns the reason. Nobody can reach the agent then, and it still
    /// locks the key, so stop it.
    [[nodiscard]] std::optional<Error> lost_socket() const;

    /// Throws the error that the constructor would for this socket and these options. Call it
    /// before work that would otherwise be wasted, such as making a key.
    static void check(const std::filesystem::path& socket, const AgentOptions& options);

private:
    class State;
    std::unique_ptr<State> state_;
};

/// What an agent says about itself.
struct AgentStatus {
    PublicKey public_key;
    KeyStatus key;
    std::vector<std::string> namespaces;  ///< empty if every namespace is allowed
    /// The rate of the key's pace, rounded up. It is 0 for a clock-bound or manual key.
    std::uint32_t periods_per_minute;
};

/// A client of an agent. It connects when it has to, so it outlives a restart of the agent.
///
/// Only digests and labels are sent, and each signature is verified before it is returned. A batch
/// of over `max_agent_digests` goes as several requests, each of which may use a period.
///
/// Errors: `storage` if the agent cannot be reached or does not answer in time; `malformed` or
///         `unsupported` for an answer that cannot be read; `wrong_use` for a namespace that is not
///         allowed; `key_mismatch` for another key, or for a signature that does not verify.
/// Threads: needs exclusive access.
class FSIG_API AgentClient final : public AnySigner {
public:
    static constexpr std::chrono::minutes default_timeout{2};

    /// If `expected` is given, the agent must hold that key. Otherwise the client takes the key
    /// that the agent names first. `timeout` is how long to wait for each answer. A request
    /// that waits for its turn at a single-sign key goes on waiting while the agent is healthy.
    explicit AgentClient(const std::filesystem::path& socket,
                         std::optional<PublicKey> expected = {},
                         std::chrono::milliseconds timeout = default_timeout);
    AgentClient(AgentClient&& other) noexcept;
    AgentClient& operator=(AgentClient&& other) noexcept;
    ~AgentClient() override;

    [[nodiscard]] AgentStatus status() const;
    /// The socket's path, in a form that still leads to it after a change of folder.
    [[nodiscard]] const std::filesystem::path& socket() const;

    [[nodiscard]] const PublicKey& public_key() const override;
    [[nodiscard]] Period period() const override { return status().key.period; }
    [[nodiscard]] bool unprotected() const override { return status().key.unprotected; }
    void check_signable(std::size_t count) const override;

private:
    std::vector<Signature> sign_batch(std::span<const Digest> data, const Labels& labels) override;

    class State;
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
