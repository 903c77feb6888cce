#include <thread>
#include <utility>

#include "fsig/agent.hpp"
#include "keys/agent/socket.hpp"
#include "keys/agent/wire.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/os/process.hpp"

namespace fsig {

using namespace detail;

class AgentClient::State {
public:
    State(const Path& socket, std::optional<PublicKey> key, std::chrono::milliseconds timeout)
        : socket_(anchored(socket)), key_(std::move(key)), timeout_(timeout) {}

    AgentStatus status() {
        AgentStatus status = ask<wire::FullStatus>(wire::StatusRequest{.full = true});
        const Digest& theirs = status.public_key.fingerprint();
        if (!key_) key_ = status.public_key;
        if (theirs != key_->fingerprint()) {
            fail(Errc::key_mismatch, "{}: the agent holds another key, {}", socket_.string(),
                 to_hex(theirs));
        }
        return status;
    }

    [[nodiscard]] const Path& socket() const { return socket_; }

    const PublicKey& public_key() {
        if (!key_) status();
        return key_.value();
    }

    std::vector<Signature> sign_many(std::span<const Digest> data, const Labels& labels) {
        const PublicKey& key = public_key();
        auto made = ask_for_signatures(
            wire::SignRequest{key.fingerprint(), labels, {data.begin(), data.end()}});
        if (made.size() != data.size()) {
            fail(Errc::malformed, "{}: the agent gave {} signatures for {} digests",
                 socket_.string(), made.size(), data.size());
        }

        // All but the period and the raw signature comes from us, so only what we asked for
        // verifies.
        std::vector<Signature> signatures;
        std::vector<Bytes> statements;
        for (auto& [period, raw] : made) {
            signatures.push_back(
                {key.fingerprint(), key.scheme()->name(), period, labels, std::move(raw)});
            statements.push_back(signatures.back().statement(data[statements.size()]));
        }
        std::vector<Claim> claims;
        for (std::size_t i = 0; i < data.size(); ++i)
            claims.push_back({signatures[i].period, statements[i], signatures[i].raw});
        if (key.raw_verifier().verify_many(claims) != std::vector<bool>(claims.size(), true))
            fail(Errc::key_mismatch, "{}: the agent gave a signature that does not verify",
                 socket_.string());
        return signatures;
    }

private:
    using Steady = std::chrono::steady_clock;

    /// A busy agent sends clients away without having signed, and they then ask again. A caller of
    /// a single-sign key does so for as long as its turn takes.
    std::vector<wire::Signed> ask_for_signatures(const wire::SignRequest& request) {
        for (const Deadline deadline = Steady::now() + timeout_;;) {
            try {
                return ask<std::vector<wire::Signed>>(request);
            } catch (const Error& error) {
                if (error.code() != Errc::key_in_use ||
                    (!key_.value().scheme()->single_sign() && Steady::now() > deadline))
                    throw;
            }
            report_waiting("waiting for the agent");
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
        }
    }

    /// Whether a request that has had no answer is only waiting for a single-sign key's pace.
    bool is_waiting_for_turn(const wire::Request& request) try {
        return std::holds_alternative<wire::SignRequest>(request) &&
               key_.value().scheme()->single_sign() && !status().key.problem;
    } catch (const Error&) {
        return false;
    }

    template <class Wanted>
    Wanted ask(const wire::Request& request) {
        const Bytes message = wire::encode(request);
        Deadline deadline = Steady::now() + timeout_;
        Connection connection = send(message, deadline);
        while (!connection.wait_for_news(deadline) && is_waiting_for_turn(request))
            deadline = Steady::now() + timeout_;
        return with_context(socket_.native(), [&] {
            wire::Reply answer = wire::decode_reply(receive(connection, request, deadline));
            if (const auto* error = std::get_if<Error>(&answer)) throw Error(*error);
            if (!std::holds_alternative<Wanted>(answer))
                fail(Errc::malformed, "the agent's reply does not fit the request");
            kept_.emplace(Kept{std::move(connection), Steady::now(), this_process()});
            return std::get<Wanted>(std::move(answer));
        });
    }

    /// Returns the connection on which the message went. A request that may have arrived is never
    /// sent again, since it might use up a period. So a connection is reused only while it is too
    /// fresh for the agent to have dropped it as idle.
    Connection send(ByteView message, Deadline deadline) {
        std::optional<Kept> kept = std::move(kept_);
        kept_.reset();
        if (kept && kept->process == this_process() &&
            Steady::now() - kept->last_used < std::chrono::milliseconds(250) &&
            !kept->connection.has_news() && kept->connection.send(message, deadline))
            return std::move(kept->connection);
        Connection connection = Connection::to(socket_, timeout_);
        // If this fails, the agent may have hung up after saying why.
        static_cast<void>(connection.send(message, deadline));
        return connection;
    }

    ByteView receive(Connection& connection, const wire::Request& request,
                     Deadline deadline) const {
        ByteView body;
        const auto result = connection.receive(body, wire::max_reply_bytes(request), deadline);
        if (result == Connection::Received::too_late) {
            fail(Errc::storage, "the agent did not answer within {}",
                 describe_seconds(std::chrono::duration<double>(timeout_).count()));
        }
        if (result != Connection::Received::all) {
            fail(Errc::storage,
                 "the connection ended before the agent answered; if the socket is forwarded, "
                 "check that the agent is running");
        }
        return body;
    }

    struct Kept {
        Connection connection;
        Steady::time_point last_used;
        std::uint64_t process;  // a forked child must not share the connection
    };

    Path socket_;
    std::optional<PublicKey> key_;
    std::chrono::milliseconds timeout_;
    std::optional<Kept> kept_;
};

AgentClient::AgentClient(const Path& socket, std::optional<PublicKey> expected,
                         std::chrono::milliseconds timeout) {
    if (timeout.count() <= 0 || timeout > max_duration)
        fail(Errc::invalid_argument, "the time to wait for an agent is out of range");
    state_ = std::make_unique<State>(socket, std::move(expected), timeout);
}

AgentClient::AgentClient(AgentClient&& other) noexcept = default;
AgentClient& AgentClient::operator=(AgentClient&& other) noexcept = default;
AgentClient::~AgentClient() = default;

AgentClient::State& AgentClient::state() const {
    if (!state_) fail(Errc::invalid_argument, "this client has been moved from");
    return *state_;
}

AgentStatus AgentClient::status() const {
    return state().status();
}

const PublicKey& AgentClient::public_key() const {
    return state().public_key();
}

const Path& AgentClient::socket() const {
    return state().socket();
}

void AgentClient::check_signable(std::size_t count) const {
    const AgentStatus now = status();
    with_context(socket().native(), [&] { now.key.check(now.public_key, count); });
}

std::vector<Signature> AgentClient::sign_batch(std::span<const Digest> data, const Labels& labels) {
    if (data.size() > max_agent_digests) check_signable(data.size());
    std::vector<Signature> signatures;
    for (; !data.empty(); data = data.subspan(std::min(data.size(), max_agent_digests)))
        std::ranges::move(
            state().sign_many(data.first(std::min(data.size(), max_agent_digests)), labels),
            std::back_inserter(signatures));
    return signatures;
}

}  // namespace fsig
