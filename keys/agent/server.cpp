#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

#include "fsig/agent.hpp"
#include "keys/agent/service.hpp"
#include "keys/agent/socket.hpp"
#include "keys/signing_rules.hpp"
#include "src/fail.hpp"
#include "src/os/signals.hpp"

namespace fsig {

using namespace detail;

namespace {

/// How many clients can be served at once, and still leave the descriptors that a move of the key
/// needs.
std::size_t places_for_clients() {
    constexpr std::size_t reserve = 16;
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    std::size_t unused = 0;
    for (int descriptor = 0;
         std::cmp_less(descriptor, limit.rlim_cur) && unused < reserve + max_agent_clients;
         ++descriptor) {
        if (fcntl(descriptor, F_GETFD) < 0) ++unused;
    }
    if (unused <= reserve)
        fail(Errc::storage, "an agent needs more open files than it may have; raise `ulimit -n`");
    return unused - reserve;
}

}  // namespace

/// Each client has a thread of its own, which holds no lock while it waits for that client. So a
/// slow client delays neither the others nor the key's move.
///
/// A thread accepts a client, serves it, and goes back for another. That saves each request
/// the cost of starting a thread.
class Agent::State {
public:
    State(Signer signer, const Path& socket, const AgentOptions& options)
        : idle_time_(options.idle_time),
          is_single_sign_(signer.public_key().scheme()->single_sign()),
          service_(std::move(signer), options),
          listener_(socket, options.before_listening) {
        const DeferSignals for_other_threads;
        const std::scoped_lock lock(mutex_);
        add_thread();
        watcher_ = std::thread([this] { watch_socket(); });
    }
    State(const State&) = delete;
    State& operator=(const State&) = delete;

    ~State() {
        std::unique_lock lock(mutex_);
        stopping_ = true;
        lock.unlock();
        stop_.notify_one();
        watcher_.join();
        lock.lock();
        listener_.stop();
        for (Client& client : clients_) dismiss(client, "the agent is stopping");
        while (!clients_.empty()) make_room(lock);
        lock.unlock();
        for (std::thread& thread : threads_) thread.join();
    }

    void log(std::string line) { service_.log_without_waiting(std::move(line)); }

    std::optional<Error> lost_socket() {
        const std::scoped_lock lock(mutex_);
        return lost_socket_;
    }

private:
    using Steady = std::chrono::steady_clock;
    /// When all places are taken, a client that has had one for this long loses it.
    static constexpr std::chrono::seconds patience{1};

    struct Client {
        Connection connection;
        Steady::time_point came = Steady::now();
        std::optional<Steady::time_point> sending_since{};
        const char* dismissal = nullptr;  // why it must go
    };

    /// Nothing tells a listener that its name is gone, so this looks.
    void watch_socket() {
        // Its folder may be about to come back, and an ephemeral key would end with the agent.
        constexpr std::chrono::seconds grace{5};
        Steady::time_point last_reachable = Steady::now();
        std::unique_lock lock(mutex_);
        while (!stop_.wait_for(lock, std::chrono::milliseconds(500), [&] { return stopping_; })) {
            lock.unlock();
            std::optional<Error> failure;
            try {
                if (listener_.restore()) log("its socket was removed, and it has made a new one");
            } catch (const std::exception& error) {
                failure = Error(Errc::storage, formatted("has lost its socket: {}", error.what()));
            }
            lock.lock();
            if (!failure) last_reachable = Steady::now();
            if (failure && Steady::now() - last_reachable < grace) continue;
            if (failure && !lost_socket_) log(failure->what());
            lost_socket_ = failure;
        }
    }

    void add_thread() {
        threads_.emplace_back([this] {
            for (bool more = true; more;) {
                try {
                    more = take_a_client();
                } catch (const std::exception& error) {
                    service_.log(formatted("cannot take a client: {}", error.what()));
                }
            }
        });
    }

    /// Returns false if the agent is stopping.
    bool take_a_client() {
        std::optional<Connection> connection = listener_.accept();
        std::unique_lock lock(mutex_);
        // If accepting failed, descriptors may have run out, and making room frees some.
        if (!connection && !stopping_) make_room(lock);
        while (clients_.size() >= places_ && !stopping_) make_room(lock);
        if (stopping_ || !connection) return !stopping_;
        if (threads_.size() == clients_.size() + 1) add_thread();  // to go on accepting
        const auto client = clients_.insert(clients_.end(), Client{std::move(*connection)});
        lock.unlock();
        try {
            serve(*client);
        } catch (const std::exception& error) {
            service_.log(formatted("dropped a client: {}", error.what()));
        }
        client->connection.cut_off();
        lock.lock();
        clients_.erase(client);
        client_left_.notify_all();
        return true;
    }

    /// Dismisses the clients that have had their turn, and waits a little for any to leave.
    void make_room(std::unique_lock<std::mutex>& lock) {
        const Steady::time_point long_ago = Steady::now() - patience;
        for (Client& client : clients_) {
            if (client.came < long_ago)
                dismiss(client, "the agent has too many clients, and no request came in a second");
            if (client.sending_since && client.sending_since < long_ago)
                client.connection.cut_off();
        }
        client_left_.wait_for(lock, std::chrono::milliseconds(50));
    }

    /// A request that has already arrived is still answered. Sending another will fail.
    static void dismiss(Client& client, const char* reason) {
        if (client.dismissal == nullptr) client.dismissal = reason;
        client.connection.stop_receiving();
    }

    /// An error in the connection or in a message's form ends the connection, because there is no
    /// telling where the next message starts. A request that is only refused does not.
    void serve(Client& client) {
        std::string name = "a client";
        try {
            const ucred peer = client.connection.peer();
            name = formatted("process {}", peer.pid);
            if (peer.uid != geteuid() && peer.uid != 0) {
                fail(Errc::wrong_use, "the agent serves only user {} and root, and not user {}",
                     geteuid(), peer.uid);
            }
            for (bool first = true, last = false; !last; first = false) {
                const auto request = receive(client, first);
                if (!request) return;
                last = dismissal_of(client) != nullptr;
                if (!send(client, answer(client, *request, name)))
                    return service_.log(name + " did not take its reply");
            }
        } catch (const Error& error) {
            send(client, refusal(error, name));
        }
    }

    /// A request may wait long for a single-sign key. It must not use a period for a client that
    /// has gone, or hold up the agent's stop or other clients. A client that is sent away asks
    /// again.
    void check_may_wait(const Client& client, Steady::time_point since) {
        if (client.connection.has_hung_up())
            fail(Errc::key_in_use, "the client hung up while waiting for its turn");
        if (dismissal_of(client) != nullptr && Steady::now() - since > patience)
            fail(Errc::key_in_use,
                 "the agent is full or is stopping, and the request's turn has not come");
    }

    wire::Reply answer(const Client& client, const wire::Request& request,
                       const std::string& name) try {
        const ProgressScope scope([&, since = Steady::now()](const ProgressReport& report) {
            if (report.stage == waiting_for_turn && is_single_sign_) check_may_wait(client, since);
        });
        return service_.answer(request, name);
    } catch (const Error& error) {
        return refusal(error, name);
    }

    wire::Reply refusal(const Error& error, const std::string& name) {
        service_.log(formatted("refused {}: {}", name, error.what()));
        return error;
    }

    /// Returns nothing if the client is done: it has hung up, or has gone quiet after a request.
    std::optional<wire::Request> receive(Client& client, bool first) {
        using Received = Connection::Received;
        const Deadline deadline = Steady::now() + idle_time_;
        Bytes message(wire::header_bytes);
        Received result = client.connection.receive(std::span(message).first(1), deadline);
        const bool has_begun = result == Received::all;
        if (has_begun) result = client.connection.receive(std::span(message).subspan(1), deadline);
        if (result == Received::all) {
            message.resize(wire::body_length(message, max_agent_request_bytes));
            result = client.connection.receive(message, deadline);
        }
        if (result == Received::all) return wire::decode_request(message);
        if (!has_begun && !first) return std::nullopt;
        if (const char* dismissal = dismissal_of(client)) fail(Errc::key_in_use, "{}", dismissal);
        if (result == Received::too_late) {
            fail(Errc::storage, "no whole request came within {}",
                 describe_seconds(std::chrono::duration<double>(idle_time_).count()));
        }
        if (has_begun) fail(Errc::malformed, "the connection ended in the middle of a request");
        return std::nullopt;
    }

    bool send(Client& client, const wire::Reply& reply) {
        std::unique_lock lock(mutex_);
        client.sending_since = Steady::now();
        lock.unlock();
        const bool sent = client.connection.send(wire::encode(reply), Steady::now() + idle_time_);
        lock.lock();
        client.sending_since.reset();
        return sent;
    }

    const char* dismissal_of(const Client& client) {
        const std::scoped_lock lock(mutex_);
        return client.dismissal;
    }

    std::chrono::milliseconds idle_time_;
    bool is_single_sign_;
    std::size_t places_ = places_for_clients();
    AgentService service_;
    Listener listener_;

    std::mutex mutex_;  // guards what follows, and each client's fields but its connection
    std::condition_variable client_left_;
    std::list<Client> clients_;
    bool stopping_ = false;
    std::condition_variable stop_;
    std::optional<Error> lost_socket_;
    std::vector<std::thread> threads_;
    std::thread watcher_;
};

void Agent::check(const Path& socket, const AgentOptions& options) {
    if (options.namespaces.size() > max_agent_namespaces)
        fail(Errc::too_large, "an agent allows at most {} namespaces", max_agent_namespaces);
    for (const std::string& name : options.namespaces) Labels{name}.check();
    if (options.periods_per_minute == 0U)
        fail(Errc::invalid_argument, "an agent must allow at least one period in a minute");
    if (options.idle_time.count() <= 0 || options.idle_time > std::chrono::hours(1))
        fail(Errc::invalid_argument, "a client's idle time must be above 0 and at most an hour");
    static_cast<void>(places_for_clients());
    Listener::check(socket);
}

Agent::Agent(Signer signer, const Path& socket, const AgentOptions& options) {
    check(socket, options);
    if (options.periods_per_minute) signer.set_periods_per_minute(*options.periods_per_minute);
    state_ = std::make_unique<State>(std::move(signer), socket, options);
}

Agent::~Agent() = default;

void Agent::log(std::string line) const {
    state_->log(std::move(line));
}

std::optional<Error> Agent::lost_socket() const {
    return state_->lost_socket();
}

}  // namespace fsig
