#include <sys/socket.h>

#include "bench/baselines/served.hpp"

namespace bench {
namespace {

const std::string& record() {
    static const std::string line = std::string(99, 'x') + '\n';
    return line;
}

std::shared_ptr<ServerProcess> start_writer() {
    return std::make_shared<ServerProcess>([](const ServerProcess& own) {
        const std::filesystem::path& folder = own.folder.path;
        fsig::generate_key_files(
            folder / "k.key", folder / "k.pub", std::nullopt,
            {.scheme = "mmm(ed25519)", .settings = {.log = true, .no_ratchet = true}});
        const auto writer = std::make_shared<fsig::LogWriter>(
            fsig::LogWriter::open(folder / "k.key", folder / "log"));
        writer->listen(own.socket());
        return writer;
    });
}

/// Another process answers each record with one byte, and both sides use only blocking calls.
Entrant bare_round_trip() {
    std::array<int, 2> ends{};
    require(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    const auto echo = std::make_shared<ServerProcess>([&](const ServerProcess& /*own*/) {
        return std::make_shared<std::thread>([end = ends[1], line = record()]() mutable {
            while (read(end, line.data(), line.size()) > 0) require(write(end, "k", 1) == 1);
        });
    });
    close(ends[1]);
    const std::shared_ptr<void> closer(nullptr, [end = ends[0]](void* /*nothing*/) { close(end); });
    return {[echo, closer, end = ends[0]] {
        char answer = 0;
        require(write(end, record().data(), record().size()) > 0 && read(end, &answer, 1) == 1);
    }};
}

Entrant acknowledged_record() {
    const auto writer = start_writer();
    const auto client = std::make_shared<fsig::LogClient>(writer->socket());
    return {[writer, client] { client->send(fsig::bytes_of(record())); }};
}

}  // namespace

Contests log_contests() {
    return {{"an acknowledged record of 100 bytes", "a bare round trip", 2, bare_round_trip,
             acknowledged_record}};
}

std::string writer_memory_after(std::size_t records) {
    const auto writer = start_writer();
    const long idle = writer->resident_kib();
    std::vector<fsig::LogClient> clients;
    while (clients.size() < 100) clients.emplace_back(writer->socket());
    const auto memory_after = [&](std::size_t count) {
        std::vector<std::thread> threads;
        threads.reserve(clients.size());
        for (fsig::LogClient& client : clients) {
            threads.emplace_back([&] {
                for (std::size_t i = 0; i < count / clients.size(); ++i)
                    client.send(fsig::bytes_of(record()));
            });
        }
        for (std::thread& thread : threads) thread.join();
        return writer->resident_kib();
    };
    const long early = memory_after(records / 100);
    return fmt::format(
        "The writer's resident memory was {} KiB with no client. With 100 at once, it was {} KiB "
        "after {} records, and {} KiB after {}.",
        idle, early, records / 100, memory_after(records - records / 100), records);
}

}  // namespace bench
