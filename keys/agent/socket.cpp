#include "keys/agent/socket.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/un.h>
#include <unistd.h>

#include "keys/agent/wire.hpp"
#include "src/fail.hpp"
#include "src/os/key_work.hpp"
#include "src/os/locked_file.hpp"

namespace fsig::detail {
namespace {

/// An address holds only 107 bytes, so a socket in a deeper folder is reached through a descriptor
/// of that folder.
class Address {
public:
    explicit Address(const Path& path) {
        constexpr std::size_t longest_name = 80;
        std::string name = path;
        if (name.size() >= sizeof address_.sun_path &&
            path.filename().native().size() <= longest_name) {
            folder_.emplace(folder_of(path), O_PATH | O_DIRECTORY);
            name =
                formatted("/proc/self/fd/{}/{}", folder_->descriptor(), path.filename().native());
        }
        if (name.empty() || name.size() >= sizeof address_.sun_path) {
            fail(
                Errc::storage,
                "'{}' cannot be a socket's path, which has 1 to {} bytes, or else at most {} after "
                "its last slash",
                path.string(), sizeof address_.sun_path - 1, longest_name);
        }
        name.copy(address_.sun_path, sizeof address_.sun_path);
    }

    /// `call` is bind(2) or connect(2).
    bool succeeds(decltype(::connect) call, const File& socket) const {
        return TEMP_FAILURE_RETRY(call(socket.descriptor(),
                                       reinterpret_cast<const sockaddr*>(&address_),
                                       sizeof address_)) == 0;
    }

private:
    std::optional<File> folder_;
    sockaddr_un address_{AF_UNIX, {}};
};

File new_socket(const Path& path, int flags = 0) {
    return File::adopt(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | flags, 0), path);
}

File listening_socket(const Path& path, mode_t mode = 0600) {
    File socket = new_socket(path);
    const Address address(path);
    // On Linux the name gets mode 0600 from the start, so there is no moment when others may
    // connect.
    if (fchmod(socket.descriptor(), 0600) != 0 || !address.succeeds(::bind, socket) ||
        (mode != 0600 && chmod(path.c_str(), mode) != 0) ||
        listen(socket.descriptor(), SOMAXCONN) != 0)
        fail_on(path, "listen there");
    return socket;
}

/// Some file systems hold no sockets, and only trying tells. The folder must be locked.
void check_folder_holds_sockets(const Path& folder) {
    const Path trial = folder / ".fsig-trial.sock";
    unlink(trial.c_str());
    try {
        static_cast<void>(listening_socket(trial));
    } catch (const Error&) {
        unlink(trial.c_str());
        throw;
    }
    unlink(trial.c_str());
}

bool becomes_ready(const File& socket, short events, Deadline deadline) {
    for (std::int64_t most_ms = 50;;
         most_ms = report_waiting("waiting for an answer") ? 50 : 60000) {
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - Deadline::clock::now());
        if (left.count() <= 0) return false;
        pollfd waiting{socket.descriptor(), events, 0};
        if (poll(&waiting, 1, static_cast<int>(std::min<std::int64_t>(left.count(), most_ms))) > 0)
            return true;
    }
}

}  // namespace

Connection Connection::to(const Path& path, std::chrono::milliseconds wait, std::string_view whom) {
    File socket = new_socket(path);
    // A stream of records then has room to run ahead. The system may give less.
    constexpr int buffer_bytes = 512 << 10;
    setsockopt(socket.descriptor(), SOL_SOCKET, SO_SNDBUF, &buffer_bytes, sizeof buffer_bytes);
    const timeval limit{wait.count() / 1000, wait.count() % 1000 * 1000 + 1};
    setsockopt(socket.descriptor(), SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    const std::string action = formatted("reach {} there", whom);
    if (const Address address(path); !address.succeeds(::connect, socket)) fail_on(path, action);
    return Connection(std::move(socket));
}

Connection::Received Connection::receive(ByteView& body, std::size_t max_bytes, Deadline deadline) {
    constexpr std::size_t most_kept_bytes = std::size_t{256} << 10;
    if (taken_ != 0)
        std::ranges::copy(ByteView(inbox_).first(filled_).subspan(taken_), inbox_.begin());
    filled_ -= std::exchange(taken_, 0);
    if (inbox_.size() > most_kept_bytes && filled_ == 0) inbox_ = Bytes();
    if (const Received result = fill(wire::header_bytes, deadline); result != Received::all)
        return result;
    const std::size_t size = wire::header_bytes + wire::body_length(inbox_, max_bytes);
    const Received result = fill(size, deadline);
    if (result != Received::all) return result;
    body = ByteView(inbox_).first(taken_ = size).subspan(wire::header_bytes);
    return result;
}

Connection::Received Connection::fill(std::size_t size, Deadline deadline) {
    constexpr std::size_t least_bytes = 1024;  // so that one call takes all of a short message
    if (inbox_.size() < size) inbox_.resize(std::max(size, least_bytes));
    // The next message is seldom there yet, so waiting first saves a call.
    bool is_late = filled_ == 0 && !wait_for_news(deadline);
    while (filled_ < size) {
        const ssize_t count =
            recv(socket_.descriptor(), &inbox_[filled_], inbox_.size() - filled_, MSG_DONTWAIT);
        if (count > 0) {
            filled_ += static_cast<std::size_t>(count);
        } else if (count == 0 || errno != EAGAIN) {
            return count < 0 && errno == ECONNRESET ? Received::unread : Received::ended;
        } else if (is_late) {
            return Received::too_late;
        } else {
            is_late = !wait_for_news(deadline);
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
    return has_begun() || poll(&waiting, 1, 0) != 0;
}

bool Connection::wait_for_news(Deadline deadline) const {
    return becomes_ready(socket_, POLLIN, deadline);
}

bool Connection::has_hung_up() const {
    pollfd waiting{socket_.descriptor(), 0, 0};
    return poll(&waiting, 1, 0) > 0 && (waiting.revents & POLLHUP) != 0;
}

ucred Connection::peer() const {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket_.descriptor(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        fail_on(socket_.path(), "tell who is connected");
    return peer;
}

void Listener::check(const Path& path) {
    check_folder_writable(path, "create a socket there");
    const Address address(anchored(path));
    const auto status = status_of(path);
    if (!status) return;
    if (!S_ISSOCK(status->st_mode) || status->st_uid != geteuid())
        fail(Errc::storage, "{}: exists, and is not a socket of this user's", path.string());
    // A listener whose queue is full gives EAGAIN.
    const File probe = new_socket(path, SOCK_NONBLOCK);
    if (address.succeeds(::connect, probe) || (errno != ECONNREFUSED && errno != ENOENT))
        fail(Errc::key_in_use, "{}: another program is already listening there", path.string());
}

Listener::Listener(const Path& path, mode_t mode, const std::function<void()>& before_listening)
    : path_(anchored(path)), mode_(mode) {
    listen_anew(before_listening);
}

void Listener::listen_anew(const std::function<void()>& before_listening) {
    // Without the lock, two agents could each take the other's new socket for a stale one.
    const LockedFile folder(File(folder_of(path_), O_RDONLY | O_DIRECTORY), std::chrono::seconds(5),
                            path_.string() + ": another program has locked its folder");
    check(path_);
    unlink(path_.c_str());
    if (before_listening) {
        check_folder_holds_sockets(folder.path());
        before_listening();
    }
    File socket = listening_socket(path_, mode_);
    auto bound = std::make_shared<const Bound>(
        Bound{std::move(socket), File(path_, O_PATH | O_NOFOLLOW).status()});
    const std::scoped_lock lock(mutex_);
    if (bound_) shutdown(bound_->socket.descriptor(), SHUT_RDWR);
    bound_ = std::move(bound);
}

std::shared_ptr<const Listener::Bound> Listener::current() const {
    const std::scoped_lock lock(mutex_);
    return bound_;
}

bool Listener::has_its_name() const {
    const auto bound = current();
    struct stat now {};
    return lstat(path_.c_str(), &now) == 0 && now.st_dev == bound->named.st_dev &&
           now.st_ino == bound->named.st_ino;
}

std::optional<Connection> Listener::accept() const {
    const auto bound = current();
    const int descriptor = accept4(bound->socket.descriptor(), nullptr, nullptr, SOCK_CLOEXEC);
    if (descriptor < 0) return std::nullopt;
    return Connection(File::adopt(descriptor, path_));
}

bool Listener::restore() {
    if (has_its_name()) return false;
    listen_anew({});
    return true;
}

void Listener::stop() const noexcept {
    // The name goes first: while we still listen, no other agent will put its own socket there.
    if (has_its_name()) unlink(path_.c_str());
    shutdown(current()->socket.descriptor(), SHUT_RDWR);
}

}  // namespace fsig::detail
