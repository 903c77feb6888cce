#pragma once

#include <functional>

#include "fsig/bytes.hpp"

namespace cli {

/// Standard input, as the source of a log's records. Errors: `storage`.
class LogInput {
public:
    /// `use` is given all that is read.
    explicit LogInput(std::function<void(fsig::ByteView)> use);
    LogInput(const LogInput&) = delete;
    LogInput& operator=(const LogInput&) = delete;
    ~LogInput();

    /// Reads once. Returns false at the end of the input.
    bool copy_some();
    /// Reads what has been written so far, and does not wait for more.
    void copy_waiting();

    /// Closes the input, and reads all that was written before that. From then on the producer's
    /// writes fail, so it can tell which records have been taken.
    void close();
    /// Closes the input after a failure, and reads what would otherwise vanish with it. It leaves
    /// alone a pipe that another process can still read.
    void abandon();
    /// Fails if `close` had to leave something unread, and warns if it could not stop the
    /// producer's writes.
    void check_nothing_is_lost() const;

private:
    /// The result lasts until the next read.
    [[nodiscard]] fsig::ByteView read_waiting(int descriptor);
    void shut_way_in();
    void drain_closed_pipe();

    std::function<void(fsig::ByteView)> use_;
    fsig::Bytes buffer_;
    int write_end_ = -1;  // of a pipe that has been closed
    std::size_t lost_bytes_ = 0;
};

}  // namespace cli
