#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsig/signer.hpp"
#include "fsig/verifier.hpp"

/// Writes and verifies tamper-evident logs. docs/logs.md is the guide.
///
/// A log is plain bytes in a file LOG, and a *record* is one line of it. From time to time the
/// writer adds a *seal* to the file LOG.seals. A seal is a signature that covers the previous seal,
/// the bytes added since then, and the time. Seal n is signed in period n, and the key then moves
/// to the next period. So a thief who steals the key cannot change or drop anything that was sealed
/// earlier without leaving a gap in the periods.
namespace fsig {

struct LogWriterOptions {
    /// The options for opening the log's secret key file.
    SignerOptions key{};
    /// The longest that a record stays unsealed.
    std::chrono::milliseconds seal_after = std::chrono::seconds(10);
    /// How often an idle log is sealed, so that a verifier can tell it from a log whose end was cut
    /// off.
    std::chrono::milliseconds heartbeat = std::chrono::minutes(5);
    /// Once this many bytes are unsealed, the writer seals at the end of the current line. If the
    /// line goes on for another 1 MiB, the writer seals there instead.
    std::uint64_t seal_bytes = std::uint64_t{256} << 20;
    /// If this is set, the writer calls `rotate` once the log file has this many bytes. It waits
    /// for the end of the line, as for `seal_bytes`. If the rotation fails, the writer goes on in
    /// the same file, leaves a warning, and tries again after as many bytes more.
    std::optional<std::uint64_t> rotate_bytes{};
    /// Is called on the writer's own thread after each seal that it makes on time, with the error
    /// if that seal failed. It must not throw.
    std::function<void(const std::optional<Error>&)> on_timed_seal{};
};

/// Who may send records to a writer's socket.
enum class LogSenders {
    this_user,  ///< and root. The socket has mode 0600.
    any_user,   ///< who can reach the socket, so that only its folders guard it
};

/// Appends to a log and seals it. The key must have been made with `KeySettings::log`. Each seal
/// uses one of the key's periods. A thread of the writer's own makes the seals that `seal_after`
/// and `heartbeat` call for, and so calls the key's `Clock`.
///
/// Another program, such as logrotate, may rename or truncate the log. The writer notices that
/// before its next write, or else within a second. It then closes that file's seals as `rotate`
/// does, and goes on in a new file under the log's name.
///
/// After a `storage` error on any thread, the writer refuses all further work until the log is
/// opened again, except as `rotate` says. Everything that it had sealed still verifies. The
/// destructor does not seal, so call `finish` first.
///
/// Threads: any number may share one. In a child process that inherits a writer through `fork`,
///          calls fail with `key_in_use`.
class FSIG_API LogWriter {
public:
    /// Opens and locks the key and the log, and completes any work that a crash interrupted. A new
    /// log gets its first seal at once. If the log has bytes after its last seal, they get a seal
    /// that marks them as *recovered*, since anyone could have changed them while they were
    /// unsealed.
    /// Errors: those of `Signer::open`; `key_spent`; `wrong_use` if the key was not made for a log;
    ///         `rolled_back` unless the log's seals end with the key's last seal.
    [[nodiscard]] static LogWriter open(const std::filesystem::path& secret_file,
                                        const std::filesystem::path& log,
                                        const LogWriterOptions& options = {});

    LogWriter(LogWriter&& other) noexcept;
    LogWriter& operator=(LogWriter&& other) noexcept;
    ~LogWriter();

    /// Appends `bytes`, which may be any bytes. They are in the file when this call returns, and
    /// are durable once they have been sealed. With no bytes, it only reports an earlier failure.
    /// Even if it fails, it sets any `written` to the number of those bytes that are in the file.
    /// Errors: `storage`; `key_spent`, in which case the bytes are in the file but are not all
    ///         sealed.
    void append(ByteView bytes, std::size_t* written = nullptr);
    /// Like `append`, for whole lines. It first ends a line that a crash has left unfinished, and
    /// it adds an LF unless `records` ends with one. Use this one while the writer listens.
    void append_records(ByteView records, std::size_t* written = nullptr);
    /// Appends a line which says that so many records were lost before it. A writer that has failed
    /// leaves that to the next one.
    void note_lost(std::uint64_t records);

    /// From now until `finish`, also takes records from each `LogClient` that connects to `socket`.
    /// It replaces a socket that nobody listens on.
    /// Errors: `key_in_use` if something listens there; `storage`; `invalid_argument` if this
    /// writer
    ///         listens already.
    void listen(const std::filesystem::path& socket, LogSenders senders = LogSenders::this_user);

    /// Makes a seal now, even if nothing has been appended since the last seal.
    /// Errors: `storage`, `key_spent`.
    void seal();
    /// Stops listening, and makes a final seal. It makes none if this writer has already made a
    /// seal and nothing has been appended since.
    void finish();

    /// Closes the log with a seal, renames LOG and LOG.seals to LOG.N and LOG.N.seals, and
    /// continues in a new LOG. N is the period of the closing seal. A rotation uses two periods.
    /// Returns the path LOG.N.
    /// Errors: `exists` or `key_spent`, in which case the writer goes on in LOG; `storage`. It goes
    ///         on after a `storage` error too, if the fault was only in renaming or creating the
    ///         files. Otherwise its next call fails.
    std::filesystem::path rotate();

    /// Returns, once, the latest trouble that did not stop the writer: a rotation that it had tried
    /// by itself has failed, or it has refused a client.
    [[nodiscard]] std::optional<std::string> take_warning();

    [[nodiscard]] const PublicKey& public_key() const;
    /// Returns the period in which the next seal will be signed.
    [[nodiscard]] Period period() const;
    /// Returns the number of unsealed bytes that `open` found in the log.
    [[nodiscard]] std::uint64_t recovered_bytes() const;

private:
    class State;
    explicit LogWriter(std::unique_ptr<State> state);
    struct Turn;
    [[nodiscard]] Turn turn() const;

    std::unique_ptr<State> state_;
};

/// A log whose end was cut off looks like a quiet log, so you must say how to judge the end. Set at
/// least one of `max_age`, `checkpoints` and `allow_truncated`.
struct LogVerifyOptions {
    /// The last seal must be no older than this.
    std::optional<Duration> max_age{};
    /// The log must contain the seal that each of these log checkpoints records. A *log checkpoint*
    /// holds one seal's period and hash; `LogReport::last_good` gives you one.
    std::vector<LogCheckpoint> checkpoints{};
    /// If true, the log may end anywhere, and needs neither `max_age` nor `checkpoints`.
    bool allow_truncated = false;
    /// If the log's oldest files have been deleted, set this to a log checkpoint for their last
    /// seal. The log may then start right after that seal. Without this, the log must start at
    /// period 0.
    std::optional<LogCheckpoint> start{};
    /// Gives the cutoffs (the periods from which keys are no longer trusted) and the clock. Its
    /// `name_space` is not used.
    VerifyOptions trust{};
};

/// The result of verifying a log. The first five stop the verifying, so nothing after that place
/// has been checked. Of the others, the first that applies is reported.
enum class LogStatus {
    tampered,           ///< sealed bytes or seals are changed or missing, or the log has no seals
    other_key,          ///< a file is sealed by a key that is not trusted
    beginning_missing,  ///< earlier files, or `LogVerifyOptions::start`, are needed
    file_not_given,     ///< seals are missing between two files, and their file is there too
    stray_file,    ///< the others form a whole log, and one file has no seals, as a backup would
    after_cutoff,  ///< the log is genuine, but some seals are in or after the cutoff period
    cut_short,     ///< the log is genuine, but a log checkpoint or revocation shows more seals
    from_future,   ///< the log is genuine, but its last seal is dated in the future
    stale,  ///< the log is genuine, but its last seal is older than `max_age`, or the keyring has
            ///< expired
    lines_lost,     ///< the log is genuine, but a copy of one file ends early; see `Loss`
    unsealed_tail,  ///< the sealed part is good, and unsealed bytes follow it
    recovered,      ///< the log is good, but a crash left some of it unsealed for a time
    intact,         ///< the whole log is sealed and good
};

/// The status's name in the command's JSON, such as "cut-short".
[[nodiscard]] FSIG_API std::string_view name_of(LogStatus status);

/// The time of which an excerpt leaves nothing out. By the writer's clock, it has every seal that
/// is dated after `after` and before `before`, and every record that was written then. That holds
/// unless the clock was set back elsewhere in the log.
struct TimeSpan {
    std::optional<Time> after{};  ///< empty if the excerpt starts where the log does
    Time before{};
};

/// Everything that `verify_log` found.
struct LogReport {
    /// The most entries that `recoveries`, `clock_steps` and `losses` each hold.
    static constexpr std::size_t max_events = 100;

    /// A range of lines in one file. Lines are counted from 1.
    struct Lines {
        std::filesystem::path file;
        std::uint64_t first = 1;
        std::optional<std::uint64_t> last{};  ///< empty if the range runs to the end of the file

        /// As in "audit.log, lines 7 to 9".
        [[nodiscard]] FSIG_API std::string text() const;
    };

    /// A run of consecutive seals: their first and last periods and times, and how much they cover.
    /// `records` counts the lines that end within the run, so it leaves out an unfinished one.
    struct Span {
        Period first, last;
        Time first_time, last_time;
        std::uint64_t records = 0;
        std::uint64_t bytes = 0;
    };

    /// A seal that is marked as recovered, and the lines that it covers.
    struct Recovery {
        Period period;
        Lines lines;
    };

    /// A jump in the writer's clock, noticed at the seal of `period`.
    struct ClockStep {
        Period period;
        Time from, to;  ///< the times of the previous seal and of this seal
    };

    /// The end of a file that another program copied while it was being written, and then emptied
    /// or deleted, as logrotate's `copytruncate` does. An intruder can make the same happen.
    struct Loss {
        /// The lines that are not covered. The last of them are missing from the copy, and any
        /// others cannot be checked without those.
        Lines lines;
        std::uint64_t missing_records = 0;
        std::uint64_t missing_bytes = 0;

        /// Says all that in one line.
        [[nodiscard]] FSIG_API std::string text() const;
    };

    LogStatus status = LogStatus::tampered;
    /// Describes what is wrong, for the statuses listed before `unsealed_tail`. It may quote file
    /// names.
    std::string problem{};
    /// The file and the lines at which verifying stopped, for the statuses before `after_cutoff`.
    std::optional<Lines> damage{};

    /// The part of the log that can be trusted: the seals before any damage and before the cutoff.
    std::optional<Span> covered{};
    /// A log checkpoint for the last seal in `covered`.
    std::optional<LogCheckpoint> last_good{};
    /// The seals that are genuine, but were made in or after the cutoff period.
    std::optional<Span> past_cutoff{};

    /// For a good excerpt, unless the writer's clock jumped in it, or a writer was killed and its
    /// last records could not be sealed.
    std::optional<TimeSpan> complete{};

    /// The number of bytes after the last seal, and of those that a writer was killed before
    /// sealing, in a file that was rotated before the next writer started.
    std::uint64_t unsealed_bytes = 0;
    /// True if the last seal closed its file in a rotation. The log then continues in a file that
    /// was not given to the verifier, or that has no seal yet.
    bool continues = false;
    /// The first `max_events` recovered seals, clock jumps and losses. The counts below give the
    /// totals.
    std::vector<Recovery> recoveries{};
    std::vector<ClockStep> clock_steps{};
    std::vector<Loss> losses{};
    std::uint64_t recovery_count = 0;
    std::uint64_t clock_step_count = 0;
    std::uint64_t loss_count = 0;

    /// The log's files, oldest first.
    std::vector<std::filesystem::path> files{};
    /// The line within which `covered` ends, if it does. Only the start of that line is trusted,
    /// and whatever follows may change its meaning.
    std::optional<Lines> split_record{};
    /// What the user should know, though it does not change the status. They may quote file names.
    std::vector<std::string> warnings{};

    /// Returns whether the whole log is sealed and is to be trusted.
    [[nodiscard]] bool good() const noexcept { return status >= LogStatus::recovered; }
    /// The status in a few words, such as "TAMPERED".
    [[nodiscard]] FSIG_API std::string_view headline() const;
    /// Says in one line why the log is not `good`, and where. It may quote file names.
    [[nodiscard]] FSIG_API std::string explanation() const;
};

/// Verifies a log under whichever of `keys` sealed it. `files` are the log's files, in any order,
/// and may include their ".seals" files. A file that another program has renamed is paired with its
/// seals by its content. A file X.gz is read through gzip, unless it has seals X.gz.seals.
/// This call streams the files, uses all threads, and can run while a `LogWriter` is appending.
///
/// Any member of a keyring's folder could replace the whole log, so choose one with
/// `Keyring::only`. Errors: `invalid_argument`, `storage`, `unsupported`, and those of `Verifier`'s
/// constructor.
[[nodiscard]] FSIG_API LogReport verify_log(std::span<const std::filesystem::path> files,
                                            const Keyring& keys, const LogVerifyOptions& options);

/// Like `verify_log`, for files of seals without their records, as a witness has them. It shows
/// that the seals are genuine and form one chain. It checks no bytes, so the counts of bytes and
/// records in the report are the writer's claims.
[[nodiscard]] FSIG_API LogReport verify_seals(std::span<const std::filesystem::path> files,
                                              const Keyring& keys, const LogVerifyOptions& options);

/// The lines from `first` to `last` of one of a log's files. Lines are counted from 1.
struct LineRange {
    std::uint64_t first = 1;
    std::uint64_t last = 1;
};

/// What one seal says of itself.
struct ListedSeal {
    std::filesystem::path file;  ///< the log's file that it belongs to
    Period period;
    Time time;
    /// The lines that it covers, in whole or in part. It is empty for a seal of no bytes, and once
    /// a seal of the same file is missing.
    std::optional<LineRange> lines{};
    std::uint64_t bytes = 0;
    bool opens = false;          ///< it is the first seal of its file
    bool closes = false;         ///< it was made for a rotation
    bool recovered = false;      ///< a crash left its bytes unsealed for a time
    bool clock_stepped = false;  ///< the writer's clock had jumped since the seal before
    bool ends_mid_line = false;  ///< its last line is unfinished
    bool follows_a_gap = false;  ///< it does not come straight after the seal listed before it
};

/// Calls `use` with each seal of `files`, oldest first. They may be a log's files or files of
/// seals. This verifies nothing, and reads records only to pair a file with its seals.
/// Errors: `malformed` if a seal is damaged, but only after the others have been listed;
///         `invalid_argument`, `storage`, `unsupported`.
FSIG_API void list_seals(std::span<const std::filesystem::path> files,
                         const std::function<void(const ListedSeal&)>& use);

}  // namespace fsig
