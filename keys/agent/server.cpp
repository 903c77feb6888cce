#include "keys/agent/server.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <condition_variable>
#include <list>
#include <thread>
#include <utility>

#include "keys/agent/socket.hpp"
#include "src/fail.hpp"
#include "src/os/signals.hpp"

namespace fsig::detail {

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
        fail(Errc::storage,
             "serving a socket needs more open files than are allowed; raise `ulimit -n`");
    return unused - reserve;
}

}  // namespace

/// Each client has a thread of its own, which holds no lock while it waits for that client. So a
/// slow client delays neither the others nor the key's move.
///
/// A thread accepts a client, serves it, and goes back for another. That saves each request
/// the cost of starting a thread.
class Server::State {
public:
    State(const Path& socket, Service service)
        : service_(std::move(service)),
          listener_(socket, service_.serves_any_user ? 0666 : 0600, service_.before_listening) {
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
        for (Client& client : clients_) dismiss(client, "is stopping");
        while (!clients_.empty()) make_room(lock);
        lock.unlock();
        for (std::thread& thread : threads_) thread.join();
    }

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
                if (listener_.restore())
                    service_.log_without_waiting(
                        "its socket was removed, and it has made a new one");
            } catch (const std::exception& error) {
                failure = Error(Errc::storage, formatted("has lost its socket: {}", error.what()));
            }
            lock.lock();
            if (!failure) last_reachable = Steady::now();
            if (failure && Steady::now() - last_reachable < grace) continue;
            if (failure && !lost_socket_) service_.log_without_waiting(failure->what());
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

    /// Returns false if the server is stopping.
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
                dismiss(client, "has too many clients, and no request came in a second");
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
            if (!service_.serves_any_user && peer.uid != geteuid() && peer.uid != 0) {
                fail(Errc::wrong_use, "{} serves only user {} and root, and not user {}",
                     service_.name, geteuid(), peer.uid);
            }
            for (bool first = true, last = false; !last; first = false) {
                const auto request = receive(client, first);
                if (!request) return;
                last = dismissal_of(client) != nullptr;
                if (!send(client, answer(client, *request, name)))
                    return service_.log(name + " did not take its reply");
            }
            // A client that has sent ahead must learn that the rest was not done.
            ByteView more;
            if (client.connection.receive(more, service_.max_request_bytes, {}) ==
                Connection::Received::all)
                send(client, Error(Errc::key_in_use,
                                   formatted("{} {}", service_.name, dismissal_of(client))));
        } catch (const Error& error) {
            send(client, refusal(error, name));
        }
    }

    /// A client that is sent away asks again.
    void check_may_wait(const Client& client, Steady::time_point since) {
        if (client.connection.has_hung_up())
            fail(Errc::key_in_use, "the client hung up while waiting for its turn");
        if (dismissal_of(client) != nullptr && Steady::now() - since > patience)
            fail(Errc::key_in_use, "{} is full or is stopping, and the request's turn has not come",
                 service_.name);
    }

    wire::Reply answer(const Client& client, const wire::Request& request,
                       const std::string& name) try {
        const auto check = [&, since = Steady::now()] { check_may_wait(client, since); };
        return service_.answer(request, {name, std::cref(check)});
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
        Connection& connection = client.connection;
        ByteView body;
        const auto next = [&](Deadline deadline) {
            return connection.receive(body, service_.max_request_bytes, deadline);
        };
        const Received result = next(Steady::now() + service_.idle_time);
        if (result == Received::all) return wire::decode_request(body);
        if (result == Received::too_late) {
            // The client may have been sending at this very moment.
            connection.stop_receiving();
            if (next(Steady::now()) == Received::all) return wire::decode_request(body);
        }
        const bool has_begun = connection.has_begun();
        if (!has_begun && !first) return std::nullopt;
        if (const char* dismissal = dismissal_of(client))
            fail(Errc::key_in_use, "{} {}", service_.name, dismissal);
        if (result == Received::too_late) {
            fail(Errc::storage, "no whole request came within {}",
                 describe_seconds(std::chrono::duration<double>(service_.idle_time).count()));
        }
        if (has_begun) fail(Errc::malformed, "the connection ended in the middle of a request");
        return std::nullopt;
    }

    bool send(Client& client, const wire::Reply& reply) {
        std::unique_lock lock(mutex_);
        client.sending_since = Steady::now();
        lock.unlock();
        const bool sent =
            client.connection.send(wire::encode(reply), Steady::now() + service_.idle_time);
        lock.lock();
        client.sending_since.reset();
        return sent;
    }

    const char* dismissal_of(const Client& client) {
        const std::scoped_lock lock(mutex_);
        return client.dismissal;
    }

    std::size_t places_ = places_for_clients();
    Service service_;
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

Server::Server(const Path& socket, Service service)
    : state_(std::make_unique<State>(socket, std::move(service))) {}

Server::~Server() = default;

void Server::check(const Path& socket) {
    static_cast<void>(places_for_clients());
    Listener::check(socket);
}

std::optional<Error> Server::lost_socket() const {
    return state_->lost_socket();
}

}  // namespace fsig::detail
