// The agent, its client and the thread that keeps a key up with the clock.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <mutex>
#include <set>
#include <thread>

#include "keys/agent/service.hpp"
#include "keys/agent/socket.hpp"
#include "src/os/file.hpp"
#include "tests/support/hooks.hpp"
#include "tests/support/key.hpp"

namespace agent_test {

using namespace test;
using namespace std::chrono_literals;
using fsig::Agent;
using fsig::AgentClient;
using fsig::Signer;
using fsig::detail::Connection;
namespace wire = fsig::detail::wire;

namespace {

fsig::detail::Deadline in_a_minute() {
    return std::chrono::steady_clock::now() + 1min;
}

bool eventually(const std::function<bool()>& holds) {
    for (const auto deadline = in_a_minute(); !holds(); std::this_thread::sleep_for(5ms)) {
        if (std::chrono::steady_clock::now() > deadline) return false;
    }
    return true;
}

/// A key with periods of an hour, and a clock that the test sets.
struct HourlyKey {
    fsig::Schedule schedule{fsig::parse_time("2020-01-01"), 1h};
    std::atomic<int> hours{0};
    StoredKey key{"mmm(ed25519)", {.schedule = schedule}};

    Signer open() {
        return Signer::open(key.path,
                            {.clock = [this] { return schedule.start + hours.load() * 1h; }});
    }
};

/// A key behind an agent, and the agent's log.
struct Served {
    StoredKey key;
    Path socket = key.folder / "socket";
    std::mutex mutex;
    std::vector<std::string> lines;
    std::optional<Agent> agent;

    explicit Served(const char* scheme, fsig::AgentOptions options = {}) : key(scheme) {
        options.log = [this](const std::string& line) {
            const std::scoped_lock lock(mutex);
            lines.push_back(line);
        };
        agent.emplace(Signer::open(key.path), socket, options);
    }

    std::size_t count_lines(std::string_view start) {
        const std::scoped_lock lock(mutex);
        return static_cast<std::size_t>(std::ranges::count_if(
            lines, [&](const auto& line) { return line.starts_with(start); }));
    }
};

wire::Reply reply_on(Connection& connection) {
    fsig::ByteView body;
    REQUIRE(connection.receive(body, 1 << 20, in_a_minute()) == Connection::Received::all);
    return wire::decode_reply(body);
}

void throw_error_on(Connection& connection) {
    throw std::get<fsig::Error>(reply_on(connection));
}

}  // namespace

TEST_CASE("an idle key follows the clock, and refuses while the clock is wrong", "[agent]") {
    HourlyKey hourly;
    hourly.hours = 2;
    std::atomic<int> changes{0};
    fsig::RunningSigner signer(hourly.open(), [&](const auto&, const auto&) { ++changes; });
    CHECK(hourly.key.stored_period() == 2);
    const auto has_problem = [&](Errc code) {
        const fsig::KeyStatus status = signer.status();
        return status.problem && status.problem->code() == code;
    };

    hourly.hours = 300;  // as after a suspend
    CHECK(eventually([&] { return signer.status().period == Period{300}; }));
    CHECK(hourly.key.stored_period() == 300);

    hourly.hours = 299;
    CHECK_ERROR(clock_behind, "behind", signer.sign(some_data));
    CHECK(has_problem(Errc::clock_behind));

    hourly.hours = 300 + 31 * 24;
    CHECK(eventually([&] { return has_problem(Errc::too_far); }));
    CHECK_ERROR(too_far, "30 days", signer.sign(some_data));
    CHECK(hourly.key.stored_period() == 300);

    hourly.hours = 301;
    CHECK(hourly.key.verify(signer.sign(some_data)) == Period{301});
    CHECK((!signer.status().problem && changes == 5));
}

TEST_CASE("a running signer wipes the old file before it answers, and then lets it go", "[agent]") {
    const StoredKey key("mmm(ed25519)");
    const auto holds_a_removed_key = [&] {
        return std::ranges::any_of(
            std::filesystem::directory_iterator("/proc/self/fd"), [&](const auto& descriptor) {
                std::error_code closed_meanwhile;
                return std::filesystem::read_symlink(descriptor, closed_meanwhile) ==
                       key.path.string() + " (deleted)";
            });
    };
    fsig::RunningSigner signer(Signer::open(key.path));
    for (int round = 0; round < 3; ++round) {
        {
            const fsig::detail::File old(key.path, O_RDONLY);
            const fsig::Bytes zeros(old.size());
            static_cast<void>(signer.sign(some_data));
            fsig::Bytes left(old.size(), 1);
            CHECK((old.read_at(0, left) > 0 && left == zeros));
            CHECK(holds_a_removed_key());  // as this test itself does
        }
        CHECK(eventually([&] { return !holds_a_removed_key(); }));
    }
}

TEST_CASE("an agent whose key cannot move stays up, and says why", "[agent]") {
    HourlyKey hourly;
    const Path socket = hourly.key.folder / "socket";
    const Agent agent(hourly.open(), socket);
    AgentClient client(socket);
    CHECK(client.sign(some_data).period == Period{0});
    std::filesystem::remove(hourly.key.path);
    hourly.hours = 1;
    CHECK(eventually([&] { return client.status().key.problem.has_value(); }));
    CHECK(client.status().key.problem->code() == Errc::storage);
    CHECK_THROWS_AS(client.sign(some_data), fsig::Error);
}

TEST_CASE("a log that blocks does not keep the key from moving", "[agent]") {
    HourlyKey hourly;
    std::promise<void> unblock;
    std::vector<std::string> lines;
    {
        const Agent agent(hourly.open(), hourly.key.folder / "socket",
                          {.log = [&, unblocked = unblock.get_future().share()](const auto& line) {
                              unblocked.wait();
                              lines.push_back(line);
                          }});
        for (const unsigned hour : {1U, 2U}) {
            ++hourly.hours;
            CHECK(eventually([&] { return hourly.key.stored_period() == hour; }));
        }
        unblock.set_value();
    }
    CHECK(lines == std::vector<std::string>{"moved from period 0 to period 1",
                                            "moved from period 1 to period 2"});
}

TEST_CASE("an agent whose log fails is not healthy, and sends no signature", "[agent]") {
    const StoredKey key("mmm(ed25519)");
    std::atomic<bool> full{true};
    const Agent agent(Signer::open(key.path), key.folder / "socket", {.log = [&](const auto&) {
                          if (full) throw std::runtime_error("the disk is full");
                      }});
    AgentClient client(key.folder / "socket");
    CHECK_ERROR(storage, "cannot write its log: the disk is full", client.sign(some_data));
    CHECK(client.status().key.problem.has_value());
    CHECK_ERROR(storage, "cannot write its log", client.sign(some_data));  // and uses no period
    full = false;
    CHECK_FALSE(client.status().key.problem.has_value());
    CHECK(client.sign(some_data).period == Period{1});
}

TEST_CASE("an agent listens anew if its socket is removed, and says if it cannot", "[agent]") {
    const StoredKey key("mmm(ed25519)");
    const Path socket = key.folder / "run" / "socket";
    std::filesystem::create_directory(socket.parent_path());
    const Agent agent(Signer::open(key.path), socket);
    std::filesystem::remove_all(socket.parent_path());
    CHECK(eventually([&] { return agent.lost_socket().has_value(); }));
    std::filesystem::create_directory(socket.parent_path());
    CHECK(eventually([&] { return !agent.lost_socket(); }));
    CHECK(AgentClient(socket).sign(some_data).period == Period{0});
}

TEST_CASE("busy clients take turns, and none of their requests is lost", "[agent]") {
    Served served("mmm(ed25519)");
    std::atomic<std::size_t> answered{0};
    const std::size_t count = fsig::max_agent_clients + 8;
    const auto deadline = in_a_minute();
    std::vector<std::future<void>> clients;
    while (clients.size() < count) {
        clients.push_back(std::async(std::launch::async, [&] {
            AgentClient client(served.socket);
            static_cast<void>(client.status());
            for (++answered; answered < count; std::this_thread::sleep_for(50ms)) {
                if (std::chrono::steady_clock::now() > deadline)
                    throw std::runtime_error("starved");
                static_cast<void>(client.status());
            }
        }));
    }
    for (auto& client : clients) CHECK_NOTHROW(client.get());
}

TEST_CASE("a counting key has left its period before the client has the signature", "[agent]") {
    Served served("isum(1,ed25519)");
    AgentClient client(served.socket);
    for (const fsig::Signature& signature : client.sign_many(std::vector(3, some_data)))
        CHECK(served.key.verify(signature) == Period{0});
    CHECK(served.key.stored_period() == 1);
    // It stays in its last period, and says so.
    for (int i = 0; i < 2; ++i) CHECK(served.key.verify(client.sign(some_data)) == Period{1});
    CHECK((client.status().key.unprotected && !client.status().key.problem));
    CHECK((served.count_lines("signed") == 5 && served.count_lines("moved") == 1));
}

TEST_CASE("a flood of requests is all signed, and does not use the key up", "[agent]") {
    Served served("isum(8,ed25519)");
    AgentClient client(served.socket);
    std::set<Period> periods;
    for (int i = 0; i < 300; ++i) periods.insert(served.key.verify(client.sign(some_data)).value());
    // A tenth of the periods, and then one that the rest shared.
    CHECK((periods.size() == 26 && served.key.stored_period() == 25));
    const fsig::KeyStatus status = client.status().key;
    CHECK((status.unprotected && status.periods_per_minute > 4e-5 &&
           status.periods_per_minute < 5e-5));
    served.agent.reset();
    CHECK(served.key.stored_period() == 26);
    CHECK(served.count_lines("moved from period 25 to period 26") == 1);
}

TEST_CASE("a single-sign key's clients wait for their turns, past their timeouts", "[agent]") {
    Served served("isum(4,wots-sha256)", {.periods_per_minute = 60});
    const auto began = std::chrono::steady_clock::now();
    // The burst is one period, so three more take three seconds.
    CHECK(AgentClient(served.socket, {}, 1s).sign_many(std::vector(4, some_data)).size() == 4);
    CHECK(std::chrono::steady_clock::now() - began > 2500ms);
    CHECK(served.count_lines("refused") == 0);
}

TEST_CASE("a client that waits keeps no period if it leaves, and cannot delay a stop", "[agent]") {
    Served served("isum(4,wots-sha256)");
    const Bytes request =
        wire::encode(wire::SignRequest{served.key.public_key.fingerprint(), {}, {{}, {}}});
    REQUIRE(Connection::to(served.socket, 1min).send(request, in_a_minute()));
    REQUIRE(eventually([&] { return served.count_lines("refused") == 1; }));
    CHECK(AgentClient(served.socket).sign(some_data).period == Period{0});

    Connection waiting = Connection::to(served.socket, 1min);
    // Only an answer shows that the agent has taken the connection.
    REQUIRE(waiting.send(wire::encode(wire::StatusRequest{}), in_a_minute()));
    static_cast<void>(reply_on(waiting));
    REQUIRE(waiting.send(request, in_a_minute()));
    CHECK_FALSE(AgentClient(served.socket).status().key.problem);
    served.agent.reset();
    CHECK_ERROR(key_in_use, "turn has not come", throw_error_on(waiting));
    CHECK(served.key.stored_period() == 1);
}

TEST_CASE("no signature is released if a counting key cannot be saved", "[agent]") {
    const StoredKey key("mmm(ed25519)");
    fsig::RunningSigner signer(Signer::open(key.path));
    const hooks::Set<decltype(hooks::disk)> full(hooks::disk, [](const auto&) { return ENOSPC; });
    CHECK_ERROR(storage, "No space", signer.sign(some_data));
    CHECK(signer.status().problem.has_value());
}

TEST_CASE("100 clients at once never share a single-sign key's period", "[agent]") {
    Served served("isum(9,wots-sha256)", {.periods_per_minute = 60000});
    std::promise<void> go;
    const std::shared_future<void> started = go.get_future();
    std::vector<std::future<std::vector<fsig::Signature>>> clients;
    while (clients.size() < 100) {
        clients.push_back(std::async(std::launch::async, [&, started] {
            AgentClient client(served.socket);
            started.wait();
            return client.sign_many(std::vector(2, some_data));
        }));
    }
    go.set_value();
    std::set<Period> periods;
    for (auto& client : clients) {
        for (const fsig::Signature& signature : client.get())
            periods.insert(served.key.verify(signature).value());
    }
    CHECK((periods.size() == 200 && served.key.stored_period() == 200));
}

TEST_CASE("an agent refuses other namespaces, other keys and too many digests", "[agent]") {
    Served served("isum(5,wots-sha256)", {.namespaces = {"release"}});
    AgentClient client(served.socket);
    CHECK_ERROR(wrong_use, "only for 'release'", client.sign(some_data, {"git"}));
    CHECK_ERROR(wrong_use, "only for 'release'", client.sign(some_data));
    CHECK_ERROR(key_spent, "257 signatures",
                client.sign_many(std::vector(257, some_data), {"release"}));
    const StoredKey other("ed25519");
    CHECK_ERROR(key_mismatch, "another key",
                AgentClient(served.socket, other.public_key).sign(some_data, {"release"}));
    CHECK(served.key.stored_period() == 0);
    CHECK(client.sign_many(std::vector(2, some_data), {"release"}).size() == 2);
}

TEST_CASE("a garbled or silent client gets a clear error", "[agent]") {
    Served served("mmm(ed25519)", {.idle_time = 300ms});
    const auto answer_to = [&](std::string_view sent, bool hang_up = false) {
        Connection connection = Connection::to(served.socket, 1min);
        REQUIRE(connection.send(fsig::bytes_of(sent), in_a_minute()));
        if (hang_up) return connection.cut_off();
        throw_error_on(connection);
    };
    using namespace std::string_view_literals;
    CHECK_ERROR(malformed, "not the protocol", answer_to("GET / HTTP/1.1\r\n"));
    CHECK_ERROR(unsupported, "version 2", answer_to("FSIGAGT\2\0\0\0\1\1"sv));
    CHECK_ERROR(too_large, "limit is 16384", answer_to("FSIGAGT\1\xff\xff\xff\xff"));
    CHECK_ERROR(unsupported, "type 9", answer_to("FSIGAGT\1\0\0\0\1\x09"sv));
    CHECK_ERROR(malformed, "stray", answer_to("FSIGAGT\1\0\0\0\2\1\1"sv));
    CHECK_ERROR(storage, "within 300 ms", answer_to(""));
    CHECK_ERROR(storage, "within 300 ms", answer_to("FSIGAGT\1\0\0\0\2\2"sv));
    answer_to("FSIGAGT\1\0\0\0\2\2"sv, true);
    CHECK(eventually([&] { return served.count_lines("refused") == 8; }));
    CHECK(served.key.stored_period() == 0);
}

TEST_CASE("clients that are silent, or read nothing, keep out neither others nor the clock",
          "[agent]") {
    HourlyKey hourly;
    const Path socket = hourly.key.folder / "socket";
    std::optional<Agent> agent(std::in_place, hourly.open(), socket,
                               fsig::AgentOptions{.idle_time = 1h});
    const Connection deaf = Connection::to(socket, 1min);
    const Bytes request = wire::encode(
        wire::SignRequest{hourly.key.public_key.fingerprint(), {}, std::vector(256, some_data)});
    for (int i = 0; i < 8; ++i) REQUIRE(deaf.send(request, in_a_minute()));
    std::vector<Connection> silent;
    while (silent.size() < fsig::max_agent_clients) silent.push_back(Connection::to(socket, 1min));

    hourly.hours = 1;
    CHECK(eventually([&] { return hourly.key.stored_period() == 1; }));
    CHECK(AgentClient(socket).sign(some_data).period == Period{1});
    CHECK_ERROR(key_in_use, "too many clients", throw_error_on(silent.front()));
    agent.reset();  // It does not wait for any of them.
    CHECK_FALSE(std::filesystem::exists(socket));
}

TEST_CASE("an agent takes only a free or stale socket, and a client outlives it", "[agent]") {
    Served served("mmm(ed25519)");
    CHECK((fsig::detail::status_of(served.socket)->st_mode & 0777) == 0600);
    CHECK_ERROR(key_in_use, "already listening", Agent::check(served.socket, {}));
    CHECK_ERROR(storage, "not a socket", Agent::check(served.key.path, {}));
    CHECK_ERROR(storage, "1 to 107 bytes", Agent::check(std::string(108, 'a'), {}));
    AgentClient client(served.socket);
    CHECK(client.sign(some_data).period == Period{0});

    served.agent.reset();
    CHECK_ERROR(storage, "cannot reach an agent", client.status());
    REQUIRE(mknod(served.socket.c_str(), S_IFSOCK | 0600, 0) == 0);
    served.agent.emplace(Signer::open(served.key.path), served.socket);
    CHECK(client.sign(some_data).period == Period{1});

    const StoredKey for_a_log("mmm(ed25519)", {.log = true});
    CHECK_ERROR(wrong_use, "log", Agent(Signer::open(for_a_log.path), served.key.folder / "other"));
}

TEST_CASE("a client sends a long batch as several requests", "[agent]") {
    const Folder folder;
    const fsig::Agent agent(fsig::generate_signer({}, {.scheme = "mmm(ed25519)"}), folder / "s");
    const auto made = fsig::AgentClient(folder / "s").sign_many(std::vector(257, some_data));
    REQUIRE(made.size() == 257);
    CHECK((made[255].period == Period{0} && made[256].period == Period{1}));
}

TEST_CASE("a client uses no answer that is not what it asked for", "[agent]") {
    const StoredKey key("mmm(ed25519)");
    const fsig::Signature genuine = Signer::open(key.path).sign(some_data);
    const Path socket = key.folder / "socket";
    const fsig::detail::Listener listener(socket);
    const auto sign_given = [&](const Bytes& reply, const fsig::Labels& labels = {}) {
        [[maybe_unused]] const auto liar = std::async(std::launch::async, [&] {
            std::optional<Connection> connection = listener.accept();
            static_cast<void>(connection->send(reply, in_a_minute()));
            return connection;
        });
        return AgentClient(socket, key.public_key, reply.empty() ? 50ms : 60000ms)
            .sign(some_data, labels);
    };
    const auto signed_in = [&](std::uint64_t period, std::size_t count = 1) {
        return wire::encode(std::vector(count, wire::Signed{Period{period}, genuine.raw}));
    };
    CHECK(sign_given(signed_in(0)) == genuine);
    CHECK_ERROR(key_mismatch, "does not verify", sign_given(signed_in(1)));
    CHECK_ERROR(key_mismatch, "does not verify", sign_given(signed_in(0), {"release"}));
    CHECK_ERROR(malformed, "2 signatures", sign_given(signed_in(0, 2)));
    CHECK_ERROR(malformed, "does not fit",
                sign_given(wire::encode(fsig::AgentStatus{key.public_key, {}, {}, 0})));
    CHECK_ERROR(storage, "did not answer", sign_given({}));
}

}  // namespace agent_test
