#pragma once

#include "keys/agent/wire.hpp"
#include "src/os/file.hpp"

namespace fsig::detail {

/// Answers the requests that come to a Unix socket, on threads of its own, for as long as it
/// exists. An agent has one, and so may a log's writer. docs/agent.md gives the limits.
///
/// A request that has been sent whole is always answered, unless this process dies. So a client
/// that cannot send, or that gets `key_in_use`, knows that nothing was done.
class Server {
public:
    struct Asker {
        const std::string& name;  ///< as in "process 12"
        /// Errors: `key_in_use` if the client has gone, or its place has been needed for a while.
        std::function<void()> check_may_wait;
    };

    struct Service {
        std::string name;  ///< as in "the agent"
        std::size_t max_request_bytes = 0;
        std::chrono::milliseconds idle_time = AgentOptions().idle_time;
        /// Otherwise the socket has mode 0600, and only this user and root are served.
        bool serves_any_user = false;
        std::function<void()> before_listening{};
        /// Throws the error that the client should get.
        std::function<wire::Reply(const wire::Request&, const Asker&)> answer;
        /// These get a line for each refusal and mishap.
        std::function<void(const std::string&)> log;
        std::function<void(const std::string&)> log_without_waiting;
    };

    /// Errors: `key_in_use` if something listens there; `storage`.
    Server(const Path& socket, Service service);
    Server(const Server&) = delete;
    Server& operator=(const Server&) = delete;
    /// Removes the socket, and answers the requests that have arrived.
    ~Server();

    /// Throws the error that the constructor would.
    static void check(const Path& socket);

    /// If its socket is removed, it makes a new one. This says why that has failed for five
    /// seconds.
    [[nodiscard]] std::optional<Error> lost_socket() const;

private:
    class State;
    std::unique_ptr<State> state_;
};

}  // namespace fsig::detail
