#pragma once

#include <chrono>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "fsig/signer.hpp"
#include "fsig/verifier.hpp"

/// Sealed logs. docs/logs.md is the guide.
///
/// A log is plain bytes in a file LOG, with its seals in LOG.seals. Seal n is signed in period n,
/// and covers the seal before it, the bytes since and the time; the key then moves on. So a thief
/// can neither change nor drop what was sealed before the theft without leaving a hole in the
/// periods.
namespace fsig {

struct LogWriterOptions {
    SignerOptions key{};
    /// A record waits at most this long for its seal, if `seal_if_due` is called on time.
    std::chrono::milliseconds seal_after = std::chrono::seconds(10);
    /// An idle log is sealed this often, so that a verifier can tell it from one that was cut.
    std::chrono::milliseconds heartbeat = std::chrono::minutes(5);
    /// With this much unsealed, it seals at the end of the line, or a mebibyte on if there is none.
    std::uint64_t seal_bytes = std::uint64_t{256} << 20;
    /// Likewise, a log this long is rotated.
    std::optional<std::uint64_t> rotate_bytes{};
};

/// Appends to a log and seals it, with a key made for that. Each seal takes a period.
///
/// After a `storage` error it refuses everything until it is opened again. All that it had sealed
/// still verifies. Destroying it seals nothing.
///
/// Threads: needs exclusive access.
class FSIG_API LogWriter {
public:
    /// Locks the key and the log, and finishes whatever a crash cut off. A new log gets a seal at
    /// once, and bytes found past the last seal get one that marks them as recovered.
    /// Errors: as `Signer::open`; `key_spent`; `wrong_use` for a key that is not for logs;
    ///         `rolled_back` unless the log ends with the key's last seal and all that it covers.
    [[nodiscard]] static LogWriter open(const std::filesystem::path& secret_file,
                                        const std::filesystem::path& log,
                                        const LogWriterOptions& options = {});

    LogWriter(LogWriter&& other) noexcept;
    LogWriter& operator=(LogWriter&& other) noexcept;
    ~LogWriter();

    /// Any bytes. They are in the file when this returns, and durable once sealed.
    /// Errors: `storage`; `key_spent`, in which case they are in the file but not all sealed.
    void append(ByteView bytes);

    /// Errors: `storage`, `key_spent`.
    void seal();
    /// Seals if `seal_after` or `heartbeat` has passed, and returns how long until one will have.
    std::chrono::milliseconds seal_if_due();
    /// Seals, unless this writer has made a seal and nothing has been appended since.
    void finish();

    /// Closes the log with a seal, renames it and its seals to LOG.N and LOG.N.seals, where N is
    /// that seal's period, and goes on in a new LOG. It takes two periods, and returns LOG.N.
    /// Errors: `exists` and `key_spent`: nothing has changed. `storage`.
    std::filesystem::path rotate();

    [[nodiscard]] const PublicKey& public_key() const;
    /// That of the next seal.
    [[nodiscard]] Period period() const;
    /// How much `open` found unsealed.
    [[nodiscard]] std::uint64_t recovered_bytes() const;

private:
    class State;
    explicit LogWriter(std::unique_ptr<State> state);
    [[nodiscard]] State& state() const;

    std::unique_ptr<State> state_;
};

/// A log that was cut at its end looks like a quiet one, so one of the first three must be given.
struct LogVerifyOptions {
    /// The last seal must be no older.
    std::optional<Duration> max_age{};
    /// The log must have each of these seals.
    std::vector<LogCheckpoint> checkpoints{};
    bool allow_truncated = false;
    /// The last seal of the files that have been retired. The log may start right after it, and
    /// otherwise must at period 0.
    std::optional<LogCheckpoint> start{};
    /// The cutoffs and the clock. The namespace is not used.
    VerifyOptions trust{};
    Progress progress{};
};

/// Where several apply, the first listed.
enum class LogStatus {
    tampered,       ///< something that was sealed is changed or missing, or nothing is sealed
    after_cutoff,   ///< genuine, but partly sealed at or after the key's cutoff
    cut_short,      ///< genuine, but it ends before a checkpoint
    from_future,    ///< genuine, but its last seal's time has not come
    stale,          ///< genuine, but its last seal is older than `max_age`
    unsealed_tail,  ///< good as far as it is sealed
    recovered,      ///< good, but some of it lay unsealed through a crash
    intact,
};

struct LogReport {
    static constexpr std::size_t max_events = 100;

    /// Lines of one file, counted from 1.
    struct Lines {
        std::filesystem::path file;
        std::uint64_t first = 1;
        std::optional<std::uint64_t> last{};  ///< nothing for all that follow
    };

    /// A run of seals. A record is a line, or what a file ends with that is not one.
    struct Span {
        Period first, last;
        Time first_time, last_time;
        std::uint64_t records = 0;
        std::uint64_t bytes = 0;
    };

    struct Recovery {
        Period period;
        Lines lines;
    };

    struct ClockStep {
        Period period;
        Time from, to;  ///< the times of the seal before, and of this one
    };

    LogStatus status = LogStatus::tampered;
    /// What is wrong, for the statuses before `unsealed_tail`. It may quote file names.
    std::string problem{};
    /// Where it was tampered with.
    std::optional<Lines> damage{};

    /// What can be trusted: the seals before any flaw or cutoff, and the last of them.
    std::optional<Span> covered{};
    std::optional<LogCheckpoint> last_good{};
    std::optional<Span> past_cutoff{};

    std::uint64_t unsealed_bytes = 0;
    /// The last seal closed its file, so the log goes on in one that was not given or has no seal
    /// yet.
    bool continues = false;
    /// The first `max_events` of each, and how many there are.
    std::vector<Recovery> recoveries{};
    std::vector<ClockStep> clock_steps{};
    std::uint64_t recovery_count = 0;
    std::uint64_t clock_step_count = 0;
};

/// Verifies a log's files, oldest first, under whichever of `keys` sealed it. It streams, uses all
/// threads, and can run beside the writer.
/// Errors: `invalid_argument`, `storage`, `unsupported`, and as `Verifier`.
[[nodiscard]] FSIG_API LogReport verify_log(std::span<const std::filesystem::path> files,
                                            std::span<const PublicKey> keys,
                                            const LogVerifyOptions& options);

}  // namespace fsig
