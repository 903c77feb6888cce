#include "signer/agent/socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {
namespace {

sockaddr_un address_of(const Path& path) {
    sockaddr_un address{AF_UNIX, {}};
    if (path.empty() || path.native().size() >= sizeof address.sun_path) {
        fail(Errc::storage, "'{}' cannot be a socket's path, which has 1 to {} bytes",
             path.string(), sizeof address.sun_path - 1);
    }
    path.native().copy(address.sun_path, sizeof address.sun_path);
    return address;
}

File new_socket(const Path& path, int flags = 0) {
    return File::adopt(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), path);
}

bool connects(const File& socket, const Path& path) {
    const sockaddr_un address = address_of(path);
    return TEMP_FAILURE_RETRY(connect(
               socket.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address)) ==
           0;
}

bool becomes_ready(const File& socket, short events, Deadline deadline) {
    for (std::int64_t most_ms = 50;;
         most_ms = report_waiting("waiting for the agent") ? 50 : 60000) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
        if (left.count() <= 0) return false;
        pollfd waiting{socket.descriptor(), events, 0};
        if (poll(&waiting, 1, static_cast<int>(std::min<std::int64_t>(left.count(), most_ms))) > 0)
            return true;
    }
}

}  // namespace

Connection Connection::to(const Path& path, std::chrono::milliseconds wait) {
    File socket = new_socket(path);
    const timeval limit{wait.count() / 1000, wait.count() % 1000 * 1000 + 1};
    setsockopt(socket.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    if (!connects(socket, path)) fail_on(path, "reach an agent there");
    return Connection(std::move(socket));
}

Connection::Received Connection::receive(std::span<std::uint8_t> out, Deadline deadline) const {
    for (std::size_t done = 0; done < out.size();) {
        const ssize_t count =
            recv(socket_.descriptor(), &out[done], out.size() - done, MSG_DONTWAIT);
        if (count > 0) {
            done += static_cast<std::size_t>(count);
        } else if (count == 0 || errno != EAGAIN) {
            return done == 0 ? Received::nothing_before_the_end : Received::part_before_the_end;
        } else if (!becomes_ready(socket_, POLLIN, deadline)) {
            return Received::too_late;
        }
    }
    return Received::all;
}

bool Connection::send(ByteView bytes, Deadline deadline) const {
    while (!bytes.empty()) {
        const ssize_t count =
            ::send(socket_.descriptor(), bytes.data(), bytes.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
        if (count >= 0) {
            bytes = bytes.subspan(static_cast<std::size_t>(count));
        } else if (errno != EAGAIN || !becomes_ready(socket_, POLLOUT, deadline)) {
            return false;
        }
    }
    return true;
}

bool Connection::has_news() const {
    pollfd waiting{socket_.descriptor(), POLLIN, 0};
    return poll(&waiting, 1, 0) != 0;
}

bool Connection::wait_for_news(Deadline deadline) const {
    return becomes_ready(socket_, POLLIN, deadline);
}

bool Connection::has_hung_up() const {
    pollfd waiting{socket_.descriptor(), 0, 0};
    return poll(&waiting, 1, 0) > 0 && (waiting.revents & POLLHUP) != 0;
}

void Connection::stop_receiving() const {
    shutdown(socket_.descriptor(), SHUT_RD);
}

void Connection::cut_off() const {
    shutdown(socket_.descriptor(), SHUT_RDWR);
}

ucred Connection::peer() const {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket_.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        fail_on(socket_.path(), "tell who is connected");
    return peer;
}

void Listener::check(const Path& path) {
    static_cast<void>(address_of(path));
    check_folder_writable(path, "create a socket there");
    const auto status = status_of(path);
    if (!status) return;
    if (!S_ISSOCK(status->st_mode) || status->st_uid != geteuid())
        fail(Errc::storage, "{}: exists, and is not a socket of this user's", path.string());
    // A listener whose queue is full gives EAGAIN.
    const File probe = new_socket(path, SOCK_NONBLOCK);
    if (connects(probe, path) || (errno != ECONNREFUSED && errno != ENOENT))
        fail(Errc::key_in_use, "{}: another program is already listening there", path.string());
}

Listener::Listener(const Path& path) : path_(absolute_path(path)), socket_(new_socket(path)) {
    // Without the lock, two agents could each take the other's new socket for a stale one.
    const LockedFile folder(File(folder_of(path), O_RDONLY | O_DIRECTORY), std::chrono::seconds(5),
                            path.string() + ": another program has locked its folder");
    check(path);
    unlink(path.c_str());
    // On Linux the name gets this mode from the start, so there is no moment when others may
    // connect.
    const sockaddr_un address = address_of(path);
    if (fchmod(socket_.descriptor(), 0600) != 0 ||
        bind(socket_.descriptor(), reinterpret_cast<const sockaddr*>(&address), sizeof address) !=
            0 ||
        listen(socket_.descriptor(), SOMAXCONN) != 0 || lstat(path.c_str(), &named_) != 0)
        fail_on(path, "listen there");
}

Listener::~Listener() {
    stop();
}

std::optional<Connection> Listener::accept() const {
    const int descriptor = accept4(socket_.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return std::nullopt;
    return Connection(File::adopt(descriptor, socket_.path()));
}

void Listener::stop() const noexcept {
    // The name goes first: while we still listen, no other agent will put its own socket there.
    if (struct stat now{}; lstat(path_.c_str(), &now) == 0 && now.st_dev == named_.st_dev &&
                           now.st_ino == named_.st_ino)
        unlink(path_.c_str());
    shutdown(socket_.descriptor(), SHUT_RDWR);
}

}  // namespace fsig::detail
