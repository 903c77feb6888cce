#include "fsig/agent.hpp"

#include "keys/agent/server.hpp"
#include "keys/agent/service.hpp"
#include "keys/signing_rules.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

class Agent::State {
public:
    State(Signer signer, const Path& socket, const AgentOptions& options)
        : is_single_sign_(signer.public_key().scheme()->single_sign()),
          service(std::move(signer), options),
          server(socket, {.name = "the agent",
                          .max_request_bytes = max_agent_request_bytes,
                          .idle_time = options.idle_time,
                          .before_listening = options.before_listening,
                          .answer = std::bind_front(&State::answer, this),
                          .log = std::bind_front(&AgentService::log, &service),
                          .log_without_waiting =
                              std::bind_front(&AgentService::log_without_waiting, &service)}) {}

private:
    /// A request may wait long for a single-sign key. It must not use a period for a client that
    /// has gone, or hold up the agent's stop or other clients.
    wire::Reply answer(const wire::Request& request, const Server::Asker& asker) {
        const ProgressScope scope([&](const ProgressReport& report) {
            if (report.stage == waiting_for_turn && is_single_sign_) asker.check_may_wait();
        });
        return service.answer(request, asker.name);
    }

    bool is_single_sign_;

public:
    AgentService service;
    Server server;
};

void Agent::check(const Path& socket, const AgentOptions& options) {
    if (options.namespaces.size() > max_agent_namespaces)
        fail(Errc::too_large, "an agent allows at most {} namespaces", max_agent_namespaces);
    for (const std::string& name : options.namespaces) Labels{name}.check();
    if (options.periods_per_minute == 0U)
        fail(Errc::invalid_argument, "an agent must allow at least one period in a minute");
    if (options.idle_time.count() <= 0 || options.idle_time > std::chrono::hours(1))
        fail(Errc::invalid_argument, "a client's idle time must be above 0 and at most an hour");
    Server::check(socket);
}

Agent::Agent(Signer signer, const Path& socket, const AgentOptions& options) {
    check(socket, options);
    if (options.periods_per_minute) signer.set_periods_per_minute(*options.periods_per_minute);
    state_ = std::make_unique<State>(std::move(signer), socket, options);
}

Agent::~Agent() = default;

void Agent::log(std::string line) const {
    state_->service.log_without_waiting(std::move(line));
}

std::optional<Error> Agent::lost_socket() const {
    return state_->server.lost_socket();
}

}  // namespace fsig
