#pragma once

#include "fsig/log.hpp"
#include "keys/store/mark.hpp"
#include "log/records_file.hpp"
#include "log/rotation.hpp"
#include "log/seals_file.hpp"
#include "log/writer_note.hpp"

namespace fsig::detail {

/// A log's key and its two current files, kept in step through seals, rotations and crashes. Its
/// caller decides when to seal and to rotate. The calls are those of `LogWriter`.
///
/// Threads: needs exclusive access.
class OpenLog {
public:
    using Steady = std::chrono::steady_clock;

    OpenLog(const Path& secret_file, const Path& log, const SignerOptions& options);
    OpenLog(const OpenLog&) = delete;
    OpenLog& operator=(const OpenLog&) = delete;
    ~OpenLog();

    /// Appends `bytes`, which are not empty. Even if it fails, it adds to `written`.
    void write(ByteView bytes, std::size_t& written);
    void seal();
    /// Seals what is left, and tells the next writer that nothing is unsealed.
    void finish();
    [[nodiscard]] Path rotate();
    /// Like `rotate`, but a failure from which the writer can go on only leaves a warning.
    void try_to_rotate();
    /// If another program has renamed or truncated the log, goes on in a new file.
    void follow_log();
    void keep_key_up() { key_->keep_up(); }

    /// Errors: `storage` after a failure that stops the writer.
    [[nodiscard]] const RecordsFile& records() const;
    [[nodiscard]] bool has_failed() const { return failed_ || !records_; }
    /// Whether the log, with its earlier files, ends within a line.
    [[nodiscard]] bool is_mid_line() const;
    /// The file's size when its rotation last failed, or else 0.
    [[nodiscard]] std::uint64_t put_off_at() const { return put_off_at_; }
    [[nodiscard]] std::uint64_t recovered_bytes() const { return recovered_; }
    [[nodiscard]] Time last_seal_time() const { return last_.value().time; }
    /// When this object last sealed, if it has.
    [[nodiscard]] std::optional<Steady::time_point> sealed_at() const { return sealed_at_; }

    [[nodiscard]] const KeyHolder& key() const { return *key_; }
    [[nodiscard]] std::uint64_t periods_left() const;
    /// Errors: `key_spent` unless so many periods are left.
    void check_periods(std::uint64_t count) const;
    /// For a forked child, which must not keep a period that its parent leaves. Unless the fork
    /// came during a seal, this wipes the key. No other call may follow, not even the destructor.
    void wipe_inherited_key();

    [[nodiscard]] WriterNote& note() { return note_; }
    [[nodiscard]] std::optional<std::string> take_warning() { return std::exchange(warning_, {}); }

private:
    void changing(const std::function<void()>& change);
    void seal_records(bool closes, bool recovered = false);
    void commit(Seal next);
    void seal_what_is_found(std::uint64_t own_bytes = 0);

    void resume();
    [[nodiscard]] std::optional<LockedFile> open_in_place_of_renamed();
    void leave_file(std::optional<LockedFile> next, std::uint64_t own_bytes = 0);
    [[nodiscard]] std::optional<Error> finish_rotation();
    void follow_rotation(std::optional<LockedFile> next, std::uint64_t own_bytes = 0);
    void put_off_rotation(const Error& failure);
    void reopen_files();
    void open_new_files(std::optional<LockedFile> records, const std::optional<Path>& archive);

    [[nodiscard]] const Digest& fingerprint() const { return key_->public_key().fingerprint(); }

    std::chrono::milliseconds lock_wait_;
    Clock clock_;
    std::unique_ptr<KeyHolder> key_;
    Mark mark_{*key_};
    WriterNote note_;
    Path log_;
    std::optional<Seal> last_;
    std::optional<SealsFile> seals_;
    std::optional<RecordsFile> records_;
    std::optional<std::string> warning_;
    std::string failure_;  // why `failed_` is set
    std::optional<Steady::time_point> sealed_at_;
    /// Is set while the log has been renamed and no new file can be started: when to try again.
    std::optional<Steady::time_point> next_try_;
    std::uint64_t recovered_ = 0;
    std::uint64_t put_off_at_ = 0;
    bool failed_ = false;
    bool is_new_file_ = false;  // it has no seal yet
    bool is_in_doubt_ = false;  // it may have been copied before the latest write to it
    bool is_changing_key_ = false;
};

}  // namespace fsig::detail
