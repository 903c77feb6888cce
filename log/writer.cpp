#include <unistd.h>

#include <utility>

#include "fsig/log.hpp"
#include "keys/file_key.hpp"
#include "keys/store/mark.hpp"
#include "keys/store/outputs.hpp"
#include "keys/turns.hpp"
#include "log/records_file.hpp"
#include "log/rotation.hpp"
#include "log/seals_file.hpp"
#include "src/fail.hpp"
#include "src/os/file.hpp"
#include "src/os/timer.hpp"

namespace fsig {

using namespace detail;

namespace {

using Steady = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// How many bytes past `seal_bytes` or `rotate_bytes` a seal may wait for the end of a line.
constexpr std::uint64_t line_allowance = std::uint64_t{1} << 20;
/// Times are whole seconds, so a smaller step can't be told from rounding.
constexpr std::chrono::seconds least_clock_step{3};

/// Checks the options, and returns what a writer keeps of them: all but the passphrase.
LogWriterOptions settings_of(const LogWriterOptions& options) {
    for (const milliseconds time : {options.seal_after, options.heartbeat}) {
        if (time <= milliseconds(0) || time > max_duration)
            fail(Errc::invalid_argument,
                 "a time between seals (`seal_after` or `heartbeat`) is out of range");
    }
    if (options.seal_bytes == 0 || options.rotate_bytes == 0)
        fail(Errc::invalid_argument, "`seal_bytes` and `rotate_bytes` must not be 0");
    return {.key = {.lock_wait = options.key.lock_wait, .clock = options.key.clock},
            .seal_after = options.seal_after,
            .heartbeat = options.heartbeat,
            .seal_bytes = options.seal_bytes,
            .rotate_bytes = options.rotate_bytes,
            .on_timed_seal = options.on_timed_seal};
}

/// Gives `file` the mode of `model`, and its owner and group as far as the system allows.
void copy_access(const File& file, const Path& model) {
    const auto like = status_of(model);
    if (!like) return;
    if (fchown(file.descriptor(), like->st_uid, like->st_gid) != 0 && errno != EPERM)
        fail_on(file.path(), "keep its owner");
    fchmod(file.descriptor(), like->st_mode & 0777);
}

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

}  // namespace

class LogWriter::State {
public:
    State(std::unique_ptr<KeyHolder> key, const Path& log, LogWriterOptions settings)
        : settings_(std::move(settings)), key_(std::move(key)), name_(log), log_(anchored(log)) {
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
            open_new_files();
            seal_what_is_found();
        } else if (last_->closes) {
            if (const auto failure = finish_rotation()) put_off_rotation(*failure);
        } else {
            reopen_files();
            check_periods(1);
            schedule_first_heartbeat();
            if (records_->unsealed() != 0) seal_what_is_found();
        }
        timer_.emplace(time_to_look(), [this] { return seal_on_time(); });
    }

    /// Takes the lock for one call.
    [[nodiscard]] std::unique_lock<Turns> lock() {
        if (timer_.value().is_inherited()) key_->check_usable();
        return std::unique_lock(turns_);
    }
    [[nodiscard]] bool is_torn() const { return timer_ && timer_->is_torn(); }

    void append(ByteView bytes) {
        static_cast<void>(records());
        while (!bytes.empty()) {
            key_->check_usable();
            const bool spent = periods_left() == 0;
            const ByteView part = spent ? bytes : bytes.first(bytes_before_seal(bytes));
            if (records().unsealed() == 0) oldest_unsealed_ = Steady::now();
            changing([&] { records_->append(part); });
            bytes = bytes.subspan(part.size());
            check_periods(1);
            const std::uint64_t slack = records_->mid_line() ? line_allowance : 0;
            const auto reached = [&](std::uint64_t size, std::uint64_t limit) {
                return size >= limit && size - limit >= slack;
            };
            if (may_rotate() && reached(records_->size(), rotation_size())) try_to_rotate();
            if (reached(records().unsealed(), settings_.seal_bytes)) seal();
        }
    }

    /// The records are synced first. Then one write of the key file commits both the moved key and
    /// the finished seal, so that a crash before the seal is appended loses nothing.
    void seal(bool Seal::*mark = nullptr) {
        check_periods(1);
        changing([&] {
            seals_->check_untouched();
            Seal next = records_->take_unsealed();
            next.period = key_->period();
            next.previous = last_ ? last_->hash(fingerprint()) : Digest{};
            next.time = now(settings_.key.clock);
            next.opens = is_new_file_;
            const Steady::time_point moment = Steady::now();
            next.clock_stepped =
                has_sealed_ &&
                std::chrono::abs(next.time - last_->time -
                                 std::chrono::floor<Duration>(moment - sealed_at_)) >=
                    least_clock_step;
            if (mark != nullptr) next.*mark = true;

            mark_.guard([&] {
                next.raw = key_->sign_seal(next.statement(fingerprint()), [&](ByteView signature) {
                    return next.encode(signature);
                });
            });
            seals_->append(next);
            last_ = std::move(next);
            sealed_at_ = moment;
            next_heartbeat_ = moment + settings_.heartbeat;
            has_sealed_ = true;
            is_new_file_ = false;
        });
    }

    void finish() {
        if (records().unsealed() != 0 || !has_sealed_) seal();
    }

    Path rotate() {
        check_periods(2);
        const Rotation rotation(log_, key_->period());
        rotation.check_possible();
        seal(&Seal::closes);
        if (const auto failure = finish_rotation()) throw Error(*failure);
        // The caller gets a relative name back for as long as that leads to the file.
        const Path named = Path(name_).replace_filename(rotation.archive().filename());
        return anchored(named) == rotation.archive() ? named : rotation.archive();
    }

    [[nodiscard]] std::optional<std::string> take_warning() { return std::exchange(warning_, {}); }
    [[nodiscard]] const KeyHolder& key() const { return *key_; }
    [[nodiscard]] std::uint64_t recovered() const { return recovered_; }

private:
    [[nodiscard]] Steady::time_point next_seal_time() {
        return records().unsealed() == 0
                   ? next_heartbeat_
                   : std::min(next_heartbeat_, oldest_unsealed_ + settings_.seal_after);
    }

    /// An idle writer looks again within `seal_after`, so that an append need not wake its timer.
    [[nodiscard]] Timer::Wait time_to_look() {
        return std::min<Timer::Wait>(next_seal_time() - Steady::now(), settings_.seal_after);
    }

    /// Every failure here is for good, so the timer then rests.
    Timer::Wait seal_on_time() {
        std::unique_lock turn(turns_);
        Timer::Wait wait = max_duration;
        if (failed_ || !records_) return settings_.seal_after;
        if (next_seal_time() > Steady::now()) return time_to_look();
        try {
            seal();
            wait = time_to_look();
        } catch (const Error& error) {
            timed_failure_ = error;
        } catch (const std::exception& error) {
            timed_failure_ = Error(Errc::internal, error.what());
        }
        turn.unlock();
        if (settings_.on_timed_seal) settings_.on_timed_seal(timed_failure_);
        return wait;
    }

    /// Times the first heartbeat from the last seal, not from the restart. A writer that is
    /// restarted often then neither spends a period each time nor postpones its heartbeat for ever.
    void schedule_first_heartbeat() {
        const Duration age = now(settings_.key.clock) - last_->time;
        next_heartbeat_ = Steady::now();
        if (age >= Duration(0) && age < std::chrono::floor<Duration>(settings_.heartbeat))
            next_heartbeat_ += settings_.heartbeat - age;
    }

    [[nodiscard]] const Digest& fingerprint() const { return key_->public_key().fingerprint(); }

    [[nodiscard]] std::uint64_t periods_left() const {
        return key_->public_key().scheme()->periods().value - key_->period().value;
    }

    void check_periods(std::uint64_t count) const {
        if (periods_left() >= count) return;
        fail(Errc::key_spent, "{}: {}; go on with a new key and a new log", key_->name(),
             periods_left() == 0 ? "the key is used up"
                                 : "the key has one period left, and a rotation takes two");
    }

    RecordsFile& records() {
        if (failed_ && timed_failure_) throw Error(*timed_failure_);
        if (failed_ || !records_)
            fail(Errc::storage, "{}: an earlier write failed; open the log again", log_.string());
        return *records_;
    }

    void changing(const std::function<void()>& change) {
        key_->check_usable();
        static_cast<void>(records());
        failed_ = true;
        change();
        failed_ = false;
    }

    [[nodiscard]] bool may_rotate() const { return settings_.rotate_bytes && periods_left() >= 2; }

    /// How many of `bytes` to append before the next seal: up to the end of the line that reaches
    /// `seal_bytes` or `rotate_bytes`.
    std::size_t bytes_before_seal(ByteView bytes) {
        const auto room = [](std::uint64_t size, std::uint64_t limit) {
            return size < limit ? limit - size : 1;
        };
        std::uint64_t least = room(records().unsealed(), settings_.seal_bytes);
        if (may_rotate()) least = std::min(least, room(records_->size(), rotation_size()));
        if (least >= bytes.size()) return bytes.size();
        const std::string_view reach = text_of(bytes).substr(0, least + line_allowance);
        return std::min(reach.find('\n', least - 1), reach.size() - 1) + 1;
    }

    /// The size at which the file is due to be rotated.
    [[nodiscard]] std::uint64_t rotation_size() const {
        return put_off_at_ + std::min(settings_.rotate_bytes.value(), ~put_off_at_);
    }

    /// A failed rotation may have used periods, so the next try waits for another `rotate_bytes`.
    void put_off_rotation(const Error& failure) {
        warning_ = formatted("not rotated: {}", failure.what());
        put_off_at_ = records().size();
    }

    void try_to_rotate() {
        try {
            rotate();
        } catch (const Error& error) {
            if (failed_ || !records_ || !is_about_files(error)) throw;
            put_off_rotation(error);
        }
    }

    /// Goes on after a closing seal, in new files. If that fails, it goes on in the old files
    /// instead, and returns the reason.
    [[nodiscard]] std::optional<Error> finish_rotation() {
        const Rotation rotation(log_, last_->period);
        records_.reset();
        static_cast<void>(SealsFile::resume(
            seals_path(rotation.is_finished() ? rotation.archive() : log_), fingerprint(), *last_));
        std::optional<Error> failure;
        try {
            rotation.finish();
            open_new_files(rotation.archive());
        } catch (const Error& error) {
            records_.reset();
            if (!is_about_files(error) || !is_undone(rotation)) throw;
            failure = error;
            reopen_files();
        }
        seal_what_is_found();
        return failure;
    }

    void reopen_files() {
        seals_.emplace(SealsFile::resume(seals_path(log_), fingerprint(), *last_));
        records_.emplace(log_, &*last_, settings_.key.lock_wait);
        failed_ = is_new_file_ = false;
    }

    void open_new_files(const std::optional<Path>& archive = {}) {
        check_periods(1);
        const Path seals = seals_path(log_);
        if (status_of(seals))
            static_cast<void>(
                SealsFile::start(seals, fingerprint()));  // fails if it holds other seals
        records_.emplace(log_, nullptr, settings_.key.lock_wait);
        failed_ = true;
        if (archive) copy_access(records_->file(), *archive);
        seals_.emplace(SealsFile::start(seals, fingerprint()));
        if (archive) copy_access(seals_->file(), seals_path(*archive));
        failed_ = false;
        is_new_file_ = true;
        put_off_at_ = 0;
    }

    /// Seals a file that has just been opened. Anyone could have written its unsealed bytes.
    void seal_what_is_found() {
        recovered_ += records().unsealed();
        seal(records().unsealed() != 0 ? &Seal::recovered : nullptr);
    }

    LogWriterOptions settings_;
    std::unique_ptr<KeyHolder> key_;
    Mark mark_{*key_};
    std::uint64_t recovered_ = 0;
    Path name_;  // as the caller gave it
    Path log_;
    std::optional<Seal> last_;
    std::optional<SealsFile> seals_;
    std::optional<RecordsFile> records_;
    std::optional<std::string> warning_;
    std::uint64_t put_off_at_ = 0;  // the file's size when its rotation last failed
    bool is_new_file_ = false;      // it has no seal yet
    bool failed_ = false;
    bool has_sealed_ = false;  // in this process
    Steady::time_point sealed_at_;
    Steady::time_point next_heartbeat_;
    Steady::time_point oldest_unsealed_;

    std::optional<Error> timed_failure_;
    Turns turns_;                 // guards all of the above
    std::optional<Timer> timer_;  // last, so that it stops first
};

LogWriter::LogWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
LogWriter::LogWriter(LogWriter&& other) noexcept = default;

LogWriter& LogWriter::operator=(LogWriter&& other) noexcept {
    const LogWriter old(std::exchange(state_, std::move(other.state_)));
    return *this;
}

LogWriter::~LogWriter() {
    if (state_ && state_->is_torn()) [[maybe_unused]]
        const State* left = state_.release();
}

LogWriter LogWriter::open(const Path& secret_file, const Path& log,
                          const LogWriterOptions& options) {
    LogWriterOptions settings = settings_of(options);
    return LogWriter(std::make_unique<State>(std::make_unique<FileKey>(secret_file, options.key),
                                             log, std::move(settings)));
}

struct LogWriter::Turn {
    State& state;
    std::unique_lock<Turns> lock = state.lock();
};

LogWriter::Turn LogWriter::turn() const {
    if (!state_) fail(Errc::invalid_argument, "this writer has been moved from");
    return {*state_};
}

void LogWriter::append(ByteView bytes) {
    turn().state.append(bytes);
}

void LogWriter::seal() {
    turn().state.seal();
}

void LogWriter::finish() {
    turn().state.finish();
}

Path LogWriter::rotate() {
    return turn().state.rotate();
}

std::optional<std::string> LogWriter::take_warning() {
    return turn().state.take_warning();
}

const PublicKey& LogWriter::public_key() const {
    return turn().state.key().public_key();
}

Period LogWriter::period() const {
    return turn().state.key().period();
}

std::uint64_t LogWriter::recovered_bytes() const {
    return turn().state.recovered();
}

}  // namespace fsig
