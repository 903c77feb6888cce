#include "log/open_log.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <thread>

#include "keys/file_key.hpp"
#include "keys/store/outputs.hpp"
#include "log/log_files.hpp"
#include "src/fail.hpp"
#include "src/os/process.hpp"

namespace fsig::detail {

namespace {

/// Times are whole seconds, so a smaller step can't be told from rounding.
constexpr std::chrono::seconds least_clock_step{3};

bool is_about_files(const Error& error) {
    return error.code() == Errc::storage || error.code() == Errc::exists;
}

/// The failure that calls for this is the one to report, so a second one is not passed on.
bool is_undone(const Rotation& rotation) try {
    rotation.undo();
    return true;
} catch (const Error&) {
    return false;
}

std::uint64_t size_at(const Path& path) {
    const auto status = status_of(path);
    return status ? static_cast<std::uint64_t>(status->st_size) : 0;
}

}  // namespace

OpenLog::OpenLog(const Path& secret_file, const Path& log, const SignerOptions& options)
    : lock_wait_(options.lock_wait),
      clock_(options.clock),
      key_(std::make_unique<FileKey>(secret_file, options)),
      note_(secret_file),
      log_(anchored(log)) {
    if (!key_->is_for_log())
        throw MendableError(Errc::wrong_use, MendableError::Remedy::log_key,
                            key_->name() + ": the key was not made for a log");
    mark_.check(key_->period());
    if (const ByteView stored = key_->last_seal(); !stored.empty())
        last_ = with_context(key_->name(), [&] { return Seal::decode(stored); });
    // A crash may have come between storing that seal and marking it, and it is released now.
    if (last_) mark_.note_left(last_->period);
    if (!last_) {
        check_periods(1);
        if (check_place(log_, Overwrite::yes)) check_holds_nothing_but(log_, std::nullopt);
        note_.set_lost(0);  // Any note is about an earlier key of this name.
        open_new_files({}, {});
        seal_what_is_found();
    } else if (!last_->closes) {
        resume();
    } else if (last_->in_doubt || (size_at(log_) != last_->end &&
                                   !status_of(Rotation(log_, last_->period).archive()))) {
        follow_rotation({});
    } else if (const auto failure = finish_rotation()) {
        put_off_rotation(*failure);
    }
    note_.set_inode(0);
}

OpenLog::~OpenLog() {
    if (!has_failed() && records_ && records_->unsealed() == 0) note_.set_inode(0);
}

/// Goes on after a seal that did not close its file.
void OpenLog::resume() {
    const Seal last = last_.value();
    const bool was_killed = note_.inode() != 0;
    if (const std::uint64_t size = size_at(log_); size >= last.end && (size != 0 || !was_killed)) {
        reopen_files();
        check_periods(1);
        if (records().unsealed() != 0) seal_what_is_found();
        return;
    }
    // The log has been rotated while it had no writer.
    seals_.emplace(SealsFile::resume(seals_path(log_), fingerprint(), last));
    check_periods(2);
    Rotation(log_, key_->period()).check_possible();
    LockedFile next = RecordsFile::open(log_, lock_wait_);
    const auto renamed = was_killed ? note_.find_renamed(log_) : std::nullopt;
    if (renamed && size_at(*renamed) >= last.end &&
        faccessat(AT_FDCWD, renamed->c_str(), R_OK | W_OK, AT_EACCESS) == 0) {
        records_.emplace(RecordsFile::open(*renamed, lock_wait_), &last);
        recovered_ += records().unsealed();
        seal_records(/*closes=*/true, /*recovered=*/records().unsealed() != 0);
    } else {
        commit({.closes = true,
                .recovered = was_killed,
                .mid_line = last.mid_line,
                .in_doubt = was_killed,
                .start = last.end,
                .end = last.end,
                .data = sha256({})});
    }
    follow_rotation(std::move(next));
}

void OpenLog::write(ByteView bytes, std::size_t& written) {
    // A rename and a whole compression can't fit into less time than this.
    constexpr std::chrono::microseconds least_stall{500};
    follow_log();
    changing([&] {
        RecordsFile& file = records_.value();
        if (note_.inode() != file.inode()) note_.set_inode(file.inode());
        const Steady::time_point began = Steady::now();
        bool is_in_file = false;
        try {
            is_in_file = file.append(bytes);
        } catch (const Error&) {
            const std::uint64_t size = file.file().size();
            written += std::min<std::uint64_t>(size - std::min(size, file.size()), bytes.size());
            throw;
        }
        written += bytes.size();
        is_in_doubt_ |= !is_in_file || next_try_ ||
                        (Steady::now() - began > least_stall && !file.file().is_at(log_));
        if (is_in_file) return;
        failed_ = false;
        leave_file({}, bytes.size());
    });
}

void OpenLog::follow_log() {
    std::optional<LockedFile> next;
    RecordsFile::Fate fate{};
    changing([&] {
        fate = records_.value().fate(log_);
        if (fate != RecordsFile::Fate::renamed) next_try_.reset();
        if (fate == RecordsFile::Fate::renamed) {
            if (auto opened = open_in_place_of_renamed()) next.emplace(std::move(*opened));
        }
        // An empty file has left nothing behind, and an editor replaces a file with its copy.
        if (next && next->size() == records_->size()) {
            records_->replace(std::move(*next));
            next.reset();
        }
    });
    is_in_doubt_ |= fate == RecordsFile::Fate::truncated;
    if (next || fate == RecordsFile::Fate::truncated) leave_file(std::move(next));
}

/// Returns nothing if the writer has to stay in the renamed file for now.
std::optional<LockedFile> OpenLog::open_in_place_of_renamed() {
    if (next_try_ && Steady::now() < *next_try_) return std::nullopt;
    const struct stat old = records_.value().file().status();
    // logrotate may be about to create the file and give it its owner. If it found ours there, it
    // would move that aside and report a failure.
    const Steady::time_point deadline =
        Steady::now() + std::chrono::milliseconds(next_try_ ? 0 : 100);
    while (faccessat(AT_FDCWD, log_.c_str(), R_OK | W_OK, AT_EACCESS) != 0 &&
           Steady::now() < deadline)
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    try {
        Rotation(log_, key_->period()).check_possible();
        std::optional next = RecordsFile::open(log_, {}, old);
        next_try_.reset();
        return next;
    } catch (const Error& error) {
        if (old.st_nlink == 0) throw;
        if (!next_try_)
            warning_ =
                formatted("the log has been renamed, and goes on in that file: {}", error.what());
        next_try_ = Steady::now() + std::chrono::seconds(1);
        return std::nullopt;
    }
}

/// Closes a file that another program has taken. `own_bytes` have been written to the new one.
void OpenLog::leave_file(std::optional<LockedFile> next, std::uint64_t own_bytes) {
    changing([&] {
        check_periods(2);
        Rotation(log_, key_->period()).check_possible();
    });
    seal_records(/*closes=*/true);
    follow_rotation(std::move(next), own_bytes);
}

/// Goes on after the seal that closed such a file. Only the seals are left to rename.
void OpenLog::follow_rotation(std::optional<LockedFile> next, std::uint64_t own_bytes) {
    const Rotation rotation(log_, last_.value().period);
    records_.reset();
    static_cast<void>(SealsFile::resume(
        seals_path(rotation.is_finished() ? rotation.archive() : log_), fingerprint(), *last_));
    rotation.finish(/*with_records=*/false);
    open_new_files(std::move(next), rotation.archive());
    seal_what_is_found(own_bytes);
}

void OpenLog::seal() {
    check_periods(1);
    const Period before = key_->period();
    follow_log();
    if (key_->period() == before) seal_records(/*closes=*/false);
}

void OpenLog::finish() {
    if (periods_left() != 0) follow_log();
    if (records().unsealed() != 0 || !sealed_at_) seal();
    note_.set_inode(0);
}

/// Seals a file that has just been opened. Anyone could have written its unsealed bytes, unless
/// they are just as many as this writer has.
void OpenLog::seal_what_is_found(std::uint64_t own_bytes) {
    const bool is_recovered = records().unsealed() != own_bytes && records().unsealed() != 0;
    if (is_recovered) recovered_ += records().unsealed();
    seal_records(/*closes=*/false, is_recovered);
}

void OpenLog::seal_records(bool closes, bool recovered) {
    check_periods(1);
    changing([&] {
        seals_.value().check_untouched();
        Seal next = records_.value().take_unsealed(closes && is_in_doubt_);
        next.closes = closes;
        next.recovered = recovered;
        commit(std::move(next));
    });
}

/// The records have been synced. One write of the key file now commits both the moved key and the
/// finished seal, so that a crash before the seal is appended loses nothing.
void OpenLog::commit(Seal next) {
    next.period = key_->period();
    next.previous = last_ ? last_->hash(fingerprint()) : Digest{};
    next.time = now(clock_);
    next.opens = is_new_file_;
    const Steady::time_point moment = Steady::now();
    next.clock_stepped =
        sealed_at_ &&
        std::chrono::abs(next.time - last_.value().time -
                         std::chrono::floor<Duration>(moment - *sealed_at_)) >= least_clock_step;
    mark_.guard([&] {
        const auto no_fork = hold_off_forks();
        is_changing_key_ = true;
        next.raw = key_->sign_seal(next.statement(fingerprint()),
                                   [&](ByteView signature) { return next.encode(signature); });
        is_changing_key_ = false;
    });
    seals_.value().append(next);
    last_ = std::move(next);
    sealed_at_ = moment;
    is_new_file_ = false;
}

Path OpenLog::rotate() {
    check_periods(2);
    follow_log();
    if (next_try_)
        fail(Errc::storage, "{}: has been renamed, and no new file can be started", log_.string());
    check_periods(2);
    const Rotation rotation(log_, key_->period());
    rotation.check_possible();
    seal_records(/*closes=*/true);
    if (const auto failure = finish_rotation()) throw Error(*failure);
    return rotation.archive();
}

void OpenLog::try_to_rotate() try { static_cast<void>(rotate()); } catch (const Error& error) {
    if (has_failed() || !is_about_files(error)) throw;
    put_off_rotation(error);
}

/// A failed rotation may have used periods, so the next try waits for another `rotate_bytes`.
void OpenLog::put_off_rotation(const Error& failure) {
    warning_ = formatted("not rotated: {}", failure.what());
    put_off_at_ = records().size();
}

/// Goes on after a closing seal, in new files. If that fails, it goes on in the old files instead,
/// and returns the reason.
std::optional<Error> OpenLog::finish_rotation() {
    const Rotation rotation(log_, last_.value().period);
    records_.reset();
    static_cast<void>(SealsFile::resume(
        seals_path(rotation.is_finished() ? rotation.archive() : log_), fingerprint(), *last_));
    std::optional<Error> failure;
    try {
        rotation.finish(/*with_records=*/true);
        open_new_files({}, rotation.archive());
    } catch (const Error& error) {
        records_.reset();
        if (!is_about_files(error) || !is_undone(rotation)) throw;
        failure = error;
        reopen_files();
    }
    seal_what_is_found();
    return failure;
}

void OpenLog::reopen_files() {
    seals_.emplace(SealsFile::resume(seals_path(log_), fingerprint(), last_.value()));
    records_.emplace(RecordsFile::open(log_, lock_wait_), &*last_);
    failed_ = is_new_file_ = false;
}

void OpenLog::open_new_files(std::optional<LockedFile> records,
                             const std::optional<Path>& archive) {
    check_periods(1);
    const Path seals = seals_path(log_);
    // This fails if the file holds other seals.
    if (status_of(seals)) static_cast<void>(SealsFile::start(seals, fingerprint()));
    if (!records)
        records.emplace(
            RecordsFile::open(log_, lock_wait_, archive ? status_of(*archive) : std::nullopt));
    records_.emplace(std::move(*records), nullptr);
    failed_ = true;
    seals_.emplace(SealsFile::start(seals, fingerprint()));
    if (archive) copy_access(seals_->file(), status_of(seals_path(*archive)));
    failed_ = is_in_doubt_ = false;
    is_new_file_ = true;
    put_off_at_ = 0;
    note_.set_inode(0);
}

const RecordsFile& OpenLog::records() const {
    if (failed_ || !records_)
        fail(Errc::storage, "{}: an earlier write failed{}; open the log again", log_.string(),
             failure_);
    return *records_;
}

void OpenLog::changing(const std::function<void()>& change) {
    static_cast<void>(records());
    failed_ = true;
    try {
        change();
    } catch (const Error& error) {
        failed_ = true;
        failure_ = formatted(" ({})", error.what());
        throw;
    }
    failed_ = false;
}

bool OpenLog::is_mid_line() const {
    if (records().size() != 0) return records().mid_line();
    try {
        Seal last;
        for (LogFile file = LogFile::named(log_); last.end == 0;) {
            const auto opening = file.first_seal();
            if (!opening || opening->period.value == 0) break;
            const auto closing = file.closing();
            if (closing && *closing < opening->period) break;  // Its name is wrong.
            file = file.before(*opening);
            for_each_seal(file, [&](const Digest& /*key*/, const Seal& seal) {
                last = seal;
                return true;
            });
        }
        return last.mid_line;
    } catch (const Error&) {
        return false;  // The earlier seals are gone, so no excerpt can join the two lines.
    }
}

std::uint64_t OpenLog::periods_left() const {
    return key_->public_key().scheme()->periods().value - key_->period().value;
}

void OpenLog::check_periods(std::uint64_t count) const {
    if (periods_left() >= count) return;
    fail(Errc::key_spent, "{}: {}; go on with a new key and a new log", key_->name(),
         periods_left() == 0 ? "the key is used up"
                             : "the key has one period left, and a rotation takes two");
}

void OpenLog::wipe_inherited_key() {
    if (!is_changing_key_) key_.reset();
}

}  // namespace fsig::detail
