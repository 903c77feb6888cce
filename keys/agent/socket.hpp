#pragma once

#include <sys/socket.h>

#include <chrono>
#include <memory>
#include <mutex>

#include "src/os/file.hpp"
#include "src/os/process.hpp"

/// Unix stream sockets, on which every wait has a deadline. A forked child inherits none of them.
/// Errors: `storage`.
namespace fsig::detail {

using Deadline = std::chrono::steady_clock::time_point;

class Connection {
public:
    /// It waits for a listener whose queue is full, but not for one that does not exist yet.
    /// `whom` names the listener in an error, as in "an agent".
    [[nodiscard]] static Connection to(const Path& path, std::chrono::milliseconds wait,
                                       std::string_view whom = "an agent");

    explicit Connection(File socket) : socket_(std::move(socket)) {}

    /// `unread` means that the other side has gone without reading all that it was sent.
    enum class Received { all, ended, unread, too_late };
    /// Waits for a whole message of at most `max_bytes`, and sets `body` to its body, which lasts
    /// until the next call. Errors: those of `wire::body_length`.
    [[nodiscard]] Received receive(ByteView& body, std::size_t max_bytes, Deadline deadline);
    /// Whether a part of the next message has been received.
    [[nodiscard]] bool has_begun() const { return filled_ > taken_; }

    /// Returns false if the other side has gone, or does not take it all before the deadline.
    [[nodiscard]] bool send(ByteView bytes, Deadline deadline) const;

    /// Whether a `receive` would return at once, as it does when the other side has gone.
    [[nodiscard]] bool has_news() const;

    /// Waits until `has_news` is true. Returns false if the deadline passes first.
    [[nodiscard]] bool wait_for_news(Deadline deadline) const;
    /// Whether the other side can no longer read what is sent.
    [[nodiscard]] bool has_hung_up() const;

    /// Makes any `receive`, on any thread, see the end of the input.
    void stop_receiving() const { shutdown(socket_.descriptor(), SHUT_RD); }
    /// The same, and makes any `send` fail.
    void cut_off() const { shutdown(socket_.descriptor(), SHUT_RDWR); }

    /// The user and the process on the other side.
    [[nodiscard]] ucred peer() const;

private:
    [[nodiscard]] Received fill(std::size_t size, Deadline deadline);

    File socket_;
    Uninherited uninherited_{socket_.descriptor()};
    Bytes inbox_;
    std::size_t filled_ = 0;
    std::size_t taken_ = 0;  // by the latest message
};

/// A listening socket. Its name is removed with it. Threads may share one.
class Listener {
public:
    /// Replaces a socket on which nobody listens. It calls `before_listening` once it has made sure
    /// that it can listen. Errors: also `key_in_use` if somebody listens there.
    explicit Listener(const Path& path, mode_t mode = 0600,
                      const std::function<void()>& before_listening = {});
    Listener(const Listener&) = delete;
    Listener& operator=(const Listener&) = delete;
    ~Listener() { stop(); }

    /// Throws the error that the constructor would, without changing anything.
    static void check(const Path& path);

    /// Waits for a client. Returns nothing after `stop` or `restore`, or if the system is short of
    /// resources.
    [[nodiscard]] std::optional<Connection> accept() const;

    /// If the name has been removed, listens there anew and returns true. Errors: the
    /// constructor's.
    bool restore();

    /// Removes the name, and ends any `accept` on any thread. No `restore` may follow.
    void stop() const noexcept;

private:
    struct Bound {
        File socket;
        struct stat named;
        Uninherited uninherited{socket.descriptor()};
    };

    void listen_anew(const std::function<void()>& before_listening);
    [[nodiscard]] std::shared_ptr<const Bound> current() const;
    [[nodiscard]] bool has_its_name() const;

    Path path_;
    mode_t mode_;
    mutable std::mutex mutex_;  // guards `bound_`
    std::shared_ptr<const Bound> bound_;
};

}  // namespace fsig::detail
