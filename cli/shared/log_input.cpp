#include "cli/shared/log_input.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <system_error>
#include <thread>

#include "cli/terminal/report.hpp"
#include "fsig/error.hpp"

namespace cli {
namespace {

constexpr int input_buffer_bytes = 1 << 20;

[[noreturn]] void fail_on_input() {
    throw fsig::Error(fsig::Errc::storage,
                      "standard input: cannot read it: " + std::generic_category().message(errno));
}

mode_t type_of(int descriptor) {
    struct stat status {};
    return fstat(descriptor, &status) == 0 ? status.st_mode & S_IFMT : 0;
}

/// A regular file loses nothing by being left unread, so it has no bytes waiting.
std::size_t bytes_waiting_in(int descriptor) {
    int waiting = 0;
    if (type_of(descriptor) != S_IFREG) ioctl(descriptor, FIONREAD, &waiting);
    return static_cast<std::size_t>(waiting);
}

/// Opens either end of the pipe that `descriptor` belongs to. Only the pipe's owner may do that.
int open_end_of(int descriptor, int access) {
    return open(fmt::format("/proc/self/fd/{}", descriptor).c_str(),
                access | O_NONBLOCK | O_CLOEXEC);
}

bool has_a_reader(int write_end) {
    pollfd end{write_end, POLLOUT, 0};
    return poll(&end, 1, 0) >= 0 && (end.revents & POLLERR) == 0;
}

/// Keeps descriptor 0 in use, so that no file is opened in its place.
void close_standard_input() {
    const int nothing = open("/", O_PATH | O_CLOEXEC);
    if (nothing < 0 || dup2(nothing, STDIN_FILENO) < 0) fail_on_input();
    ::close(nothing);
}

/// Bash's `< <(producer)` passes the pipe under a second number too, which would keep it open.
void close_copies_of_standard_input() {
    struct stat input {};
    if (fstat(STDIN_FILENO, &input) != 0) return;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", error)) {
        const int descriptor = std::stoi(entry.path().filename());
        struct stat other {};
        if (descriptor > STDERR_FILENO && fstat(descriptor, &other) == 0 &&
            other.st_dev == input.st_dev && other.st_ino == input.st_ino)
            ::close(descriptor);
    }
}

}  // namespace

LogInput::LogInput(std::function<void(fsig::ByteView)> use)
    : use_(std::move(use)), buffer_(input_buffer_bytes) {
    // Fewer and larger reads, if it is a pipe.
    fcntl(STDIN_FILENO, F_SETPIPE_SZ, input_buffer_bytes);
}

LogInput::~LogInput() {
    if (write_end_ >= 0) ::close(write_end_);
}

bool LogInput::copy_some() {
    const ssize_t count = read(STDIN_FILENO, buffer_.data(), buffer_.size());
    if (count < 0 && errno != EINTR && errno != EAGAIN) fail_on_input();
    if (count > 0) use_({buffer_.data(), static_cast<std::size_t>(count)});
    return count != 0;
}

fsig::ByteView LogInput::read_waiting(int descriptor) {
    const std::size_t waiting = bytes_waiting_in(descriptor);
    if (buffer_.size() < waiting) buffer_.resize(waiting);
    std::size_t filled = 0;
    while (filled < waiting) {
        const ssize_t count = read(descriptor, &buffer_[filled], waiting - filled);
        if (count < 0 && errno != EINTR && errno != EAGAIN) fail_on_input();
        if (count <= 0) break;
        filled += static_cast<std::size_t>(count);
    }
    return {buffer_.data(), filled};
}

void LogInput::copy_waiting() {
    use_(read_waiting(STDIN_FILENO));
}

// A producer can always write between our last read and our close. So the way in is shut first, and
// the reading comes after. A socket has `shutdown` for that. A pipe keeps its bytes for as long as
// one of its ends is open, so we hold a write end.
void LogInput::shut_way_in() {
    const mode_t type = type_of(STDIN_FILENO);
    if (type == S_IFSOCK) shutdown(STDIN_FILENO, SHUT_RD);
    if (type == S_IFIFO) {
        close_copies_of_standard_input();
        write_end_ = open_end_of(STDIN_FILENO, O_WRONLY);
    }
}

void LogInput::abandon() {
    if (write_end_ < 0) shut_way_in();
    const fsig::ByteView last = write_end_ < 0 ? read_waiting(STDIN_FILENO) : fsig::ByteView();
    close_standard_input();
    use_(last);
    if (write_end_ >= 0) drain_closed_pipe();
}

void LogInput::close() {
    shut_way_in();
    const fsig::ByteView last = read_waiting(STDIN_FILENO);
    close_standard_input();
    use_(last);
    if (write_end_ >= 0) drain_closed_pipe();
}

/// Reading opens the pipe again for a moment, so this repeats until it stays empty. If another
/// process reads the pipe too, as a supervisor's next writer would, the rest is left for it.
void LogInput::drain_closed_pipe() {
    for (int rounds_left = 1000; !has_a_reader(write_end_); --rounds_left) {
        lost_bytes_ = bytes_waiting_in(write_end_);
        if (lost_bytes_ == 0 || rounds_left == 0) return;
        // This lets a producer that is blocked in a write find that the pipe is closed.
        std::this_thread::sleep_for(std::chrono::milliseconds(2));
        const int read_end = open_end_of(write_end_, O_RDONLY);
        if (read_end < 0) return;
        const fsig::ByteView bytes = read_waiting(read_end);
        ::close(read_end);
        use_(bytes);
    }
    lost_bytes_ = 0;
}

void LogInput::check_nothing_is_lost() const {
    if (write_end_ >= 0 && has_a_reader(write_end_))
        terminal::complain(
            "warning: another process keeps standard input open, so the producer can still write "
            "to it; what it writes from now on ({} bytes so far) is lost unless that process "
            "passes it to the next writer",
            bytes_waiting_in(write_end_));
    if (lost_bytes_ == 0) return;
    throw fsig::Error(fsig::Errc::storage,
                      fmt::format("standard input: its last {} bytes were not logged, since the "
                                  "producer kept writing after it was closed",
                                  lost_bytes_));
}

}  // namespace cli
