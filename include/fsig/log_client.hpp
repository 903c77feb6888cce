#pragma once

#include <chrono>
#include <filesystem>
#include <memory>

#include "fsig/bytes.hpp"

/// Lets many processes share a sealed log, through its one writer. docs/logs.md is the guide.
namespace fsig {

/// The longest record that a client can send, with its LF.
inline constexpr std::size_t max_sent_record_bytes = std::size_t{16} << 20;

/// Sends records to a writer that listens on a socket; see `LogWriter::listen`. It connects when it
/// has to, so it outlives a restart of the writer.
///
/// Threads: needs exclusive access. A forked child may go on using it.
class FSIG_API LogClient {
public:
    static constexpr std::chrono::seconds default_wait{10};

    /// `wait` is how long `send` waits for a writer that is not there. Once such a wait has been in
    /// vain, later calls try only once, until one succeeds.
    explicit LogClient(const std::filesystem::path& socket,
                       std::chrono::milliseconds wait = default_wait);
    LogClient(LogClient&& other) noexcept;
    LogClient& operator=(LogClient&& other) noexcept;
    ~LogClient();

    /// Returns once the lines in `records` are in the log's file. It adds an LF unless they end
    /// with one. Other clients' lines may come between two of them, but never within one. With no
    /// records, it only checks that the writer is there and healthy. Even if it fails, it sets any
    /// `written` to the number of bytes that the writer has acknowledged.
    ///
    /// If the writer dies before it has acknowledged some lines, they are sent again to the next
    /// one, and so may be in the log twice.
    /// Errors: `storage` if no writer can be reached, or it does not answer within two minutes;
    ///         `too_large` for a line; `wrong_use` for another user's writer, or an agent; those of
    ///         `LogWriter::append`.
    void send(ByteView records, std::size_t* written = nullptr);

    /// Call this if you give up on records. The next `send` then has the writer append a line which
    /// says so, as `LogWriter::note_lost` does.
    void note_lost(std::uint64_t records);

    /// How many lines have been sent again that may have been in the log already.
    [[nodiscard]] std::uint64_t repeated_records() const;

private:
    class State;
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

}  // namespace fsig
