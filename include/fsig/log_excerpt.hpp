#pragma once

#include <functional>
#include <memory>

#include "fsig/log.hpp"

/// Proves a part of a sealed log to a third party. docs/logs.md is the guide.
///
/// A *log excerpt* is a file that holds a run of a log's seals, with the bytes that they cover.
/// Anyone with the public key can verify it without the rest of the log. It shows that those
/// records were sealed, and says nothing about the other records.
namespace fsig {

/// What an excerpt discloses. It holds whole seals, so that may be more than was asked for.
struct Extraction {
    Period first, last;                          ///< the periods of the seals that cover the lines
    std::vector<std::filesystem::path> files{};  ///< that the seals belong to, oldest first
    LineRange lines;  ///< `first` is a line of the first of those files, and `last` of the last
    std::optional<TimeSpan> complete{};  ///< as in `LogReport`
    std::uint64_t bytes = 0;
    bool starts_mid_line = false;  ///< only the end of the first line is in the excerpt
    bool start_unproven = false;   ///< as in `LogRecord`
    bool ends_mid_line = false;    ///< only the start of the last line is in the excerpt
};

/// Writes an excerpt with the fewest whole seals that cover `lines` of the file `log`. It needs no
/// key, so it verifies no signature, but it checks the bytes against their seals. It takes constant
/// memory, and can run while a `LogWriter` is appending.
///
/// A rotation can split a line. So for a file's first line, this also reads the seals of the file
/// before it, if they are beside `log` under the name that the rotation gave them.
///
/// The first form writes `output` atomically, for its owner alone. The second passes the text to
/// `write`, a piece at a time.
/// Errors: `invalid_argument` if the lines are not all sealed; `malformed` if the log does not
///         match its seals; `too_large` beyond 16 GiB or a million seals; `exists`, `storage`,
///         `unsupported`.
FSIG_API Extraction extract_log(const std::filesystem::path& log, LineRange lines,
                                const std::filesystem::path& output,
                                Overwrite overwrite = Overwrite::no);
FSIG_API Extraction extract_log(const std::filesystem::path& log, LineRange lines,
                                const std::function<void(std::string_view)>& write);

/// Writes one excerpt of all that was logged from `since` to `until`, by the writer's clock.
/// `files` are the log's files, as for `verify_log`. The excerpt runs from the first seal that is
/// not dated before `since` to the first that is dated after `until`. If the log or the files do
/// not reach that far, it has what there is, and `Extraction::complete` says how much that is.
/// Errors: as above; `invalid_argument` if no seal is in the span, or a file in it was left out.
FSIG_API Extraction extract_log(std::span<const std::filesystem::path> files, Time since,
                                Time until, const std::filesystem::path& output,
                                Overwrite overwrite = Overwrite::no);
FSIG_API Extraction extract_log(std::span<const std::filesystem::path> files, Time since,
                                Time until, const std::function<void(std::string_view)>& write);

/// One line of a verified excerpt.
struct LogRecord {
    /// A longer line is given in several pieces.
    static constexpr std::size_t max_bytes = std::size_t{1} << 20;

    ByteView bytes;  ///< without the LF; valid only during the call that gets the record
    /// The line's number in its file. Only an excerpt that has the file's first byte proves it.
    std::optional<std::uint64_t> line{};
    Period first_period{};     ///< of the seal that covers the first of the bytes
    Period period{};           ///< of the seal that covers the last of them
    Time time{};               ///< of that last seal, as the writer claims it
    bool recovered = false;    ///< a crash left some of the bytes unsealed for a time
    bool lacks_start = false;  ///< the line starts before the excerpt
    /// The line is the first of its file, and the excerpt does not show whether an earlier file
    /// began it.
    bool start_unproven = false;
    bool lacks_end = false;  ///< the line does not end within the excerpt
    bool continued = false;  ///< this is not the first piece of a long line
    bool continues = false;  ///< this is not the last piece of a long line
};

/// A log excerpt that has been read, and the result of verifying it.
///
/// Threads: may share one.
class FSIG_API LogExcerpt {
public:
    /// Verifies an excerpt under whichever of `keys` sealed it. `trust` gives the cutoffs and the
    /// clock. The path "/dev/stdin" stands for file descriptor 0.
    ///
    /// This takes constant memory. It keeps the verified records in a temporary file with no name,
    /// so a later change to `path` has no effect on them.
    /// Errors: `malformed`, `too_large`, `storage`, `unsupported`, and those of `Verifier`'s
    ///         constructor.
    [[nodiscard]] static LogExcerpt verify(const std::filesystem::path& path, const Keyring& keys,
                                           const VerifyOptions& trust = {});

    /// Returns whether the records are to be trusted.
    [[nodiscard]] bool good() const { return report().good(); }
    /// The status is `tampered`, `other_key`, `after_cutoff`, `from_future`, `recovered` or
    /// `intact`. Besides that, only `problem`, `covered`, `last_good`, `past_cutoff`,
    /// `complete` and `recovery_count` are set.
    [[nodiscard]] const LogReport& report() const;

    /// Calls `use` with each record, in order.
    /// Errors: `invalid_argument` unless the excerpt is `good`; `storage`.
    void for_each_record(const std::function<void(const LogRecord&)>& use) const;

private:
    struct State;
    explicit LogExcerpt(std::shared_ptr<const State> state) : state_(std::move(state)) {}
    [[nodiscard]] const State& state() const;

    std::shared_ptr<const State> state_;
};

}  // namespace fsig
