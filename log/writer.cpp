#include <utility>

#include "fsig/log.hpp"
#include "fsig/log_client.hpp"
#include "keys/agent/server.hpp"
#include "keys/turns.hpp"
#include "log/open_log.hpp"
#include "src/fail.hpp"
#include "src/os/timer.hpp"

namespace fsig {

using namespace detail;

namespace {

using Steady = std::chrono::steady_clock;
using std::chrono::milliseconds;

/// How many bytes past `seal_bytes` or `rotate_bytes` a seal may wait for the end of a line.
constexpr std::uint64_t line_allowance = std::uint64_t{1} << 20;
/// How often an idle writer looks whether its file has been rotated.
constexpr milliseconds time_between_looks{500};

/// Checks the options, and returns what a writer keeps of them: all but the key's.
LogWriterOptions settings_of(const LogWriterOptions& options) {
    for (const milliseconds time : {options.seal_after, options.heartbeat}) {
        if (time <= milliseconds(0) || time > max_duration)
            fail(Errc::invalid_argument,
                 "a time between seals (`seal_after` or `heartbeat`) is out of range");
    }
    if (options.seal_bytes == 0 || options.rotate_bytes == 0)
        fail(Errc::invalid_argument, "`seal_bytes` and `rotate_bytes` must not be 0");
    return {.seal_after = options.seal_after,
            .heartbeat = options.heartbeat,
            .seal_bytes = options.seal_bytes,
            .rotate_bytes = options.rotate_bytes,
            .on_timed_seal = options.on_timed_seal};
}

}  // namespace

/// Decides when to seal and to rotate, and lets threads and clients take turns.
class LogWriter::State {
public:
    State(const Path& secret_file, const Path& log, const LogWriterOptions& options)
        : settings_(settings_of(options)), name_(log), log_(secret_file, log, options.key) {
        // The first heartbeat is timed from the last seal, not from the restart. A writer that is
        // restarted often then neither spends a period each time nor postpones it for ever.
        const Duration age = now(options.key.clock) - log_.last_seal_time();
        if (age >= Duration(0) && age < std::chrono::floor<Duration>(settings_.heartbeat))
            first_heartbeat_ += settings_.heartbeat - age;
        if (log_.note().lost() != 0) append_notice();
        timer_.emplace(time_to_look(), [this] { return work_on_time(); });
    }

    /// Takes the lock for one call.
    [[nodiscard]] std::unique_lock<Turns> lock() {
        if (is_inherited()) log_.key().check_usable();
        return std::unique_lock(turns_);
    }
    [[nodiscard]] bool is_inherited() const { return timer_ && timer_->is_inherited(); }
    [[nodiscard]] OpenLog& log() {
        if (timed_failure_ && log_.has_failed()) throw Error(*timed_failure_);
        return log_;
    }
    [[nodiscard]] OpenLog& log_as_it_is() { return log_; }

    void append(ByteView bytes, std::size_t& written) {
        static_cast<void>(log().records());
        while (!bytes.empty()) {
            const bool spent = log_.periods_left() == 0;
            const ByteView part = spent ? bytes : bytes.first(bytes_before_seal(bytes));
            log_.write(part, written);
            const RecordsFile& records = log_.records();
            if (records.unsealed() == part.size()) oldest_unsealed_ = Steady::now();
            bytes = bytes.subspan(part.size());
            log_.check_periods(1);
            const std::uint64_t slack = records.mid_line() ? line_allowance : 0;
            const auto reached = [&](std::uint64_t size, std::uint64_t limit) {
                return size >= limit && size - limit >= slack;
            };
            if (may_rotate() && reached(records.size(), rotation_size())) log_.try_to_rotate();
            if (reached(log_.records().unsealed(), settings_.seal_bytes)) log_.seal();
        }
    }

    void append_records(ByteView records, std::size_t& written) {
        const ByteView line_end = bytes_of("\n");
        std::size_t own = 0;
        if (!records.empty() && log().is_mid_line()) append(line_end, own);
        append(records, written);
        if (!records.empty() && records.back() != '\n') append(line_end, own);
    }

    void note_lost(std::uint64_t records) {
        if (records == 0) return;
        // The note keeps the count if the line cannot be written, or no seal would cover it.
        log_.note().set_lost(log_.note().lost() + records);
        if (!log_.has_failed() && log_.periods_left() != 0) append_notice();
    }

    Path rotate() {
        const Path archive = log().rotate();
        // The caller gets a relative name back for as long as that leads to the file.
        const Path named = Path(name_).replace_filename(archive.filename());
        return anchored(named) == archive ? named : archive;
    }

    void listen(const Path& socket, LogSenders senders) {
        if (server_) fail(Errc::invalid_argument, "this writer listens already");
        const auto warn = [this](const std::string& line) {
            const std::scoped_lock lock(warning_mutex_);
            warning_ = line;
        };
        server_ = std::make_unique<Server>(
            socket,
            Server::Service{.name = "the log's writer",
                            .max_request_bytes = max_sent_record_bytes + 13,
                            .serves_any_user = senders == LogSenders::any_user,
                            .answer = [this](const wire::Request& request,
                                             const Server::Asker&) { return answer(request); },
                            .log = warn,
                            .log_without_waiting = warn});
    }

    /// Destroy the result without the lock, which the clients that it waits for need.
    [[nodiscard]] std::unique_ptr<Server> take_server() { return std::move(server_); }

    [[nodiscard]] std::optional<std::string> take_warning() {
        if (auto warning = log_.take_warning()) return warning;
        const std::scoped_lock lock(warning_mutex_);
        return std::exchange(warning_, {});
    }

private:
    wire::Reply answer(const wire::Request& request) {
        const auto* asked = std::get_if<wire::AppendRequest>(&request);
        if (asked == nullptr) fail(Errc::wrong_use, "this is a log's socket, and not an agent's");
        const std::unique_lock turn(turns_);
        const auto has_stopped = [&] { return log_.has_failed() || log_.periods_left() == 0; };
        // A client keeps what is refused, so nothing is taken that could not be sealed.
        if (has_stopped() && asked->lost == 0) {
            static_cast<void>(log().records());
            log_.check_periods(1);
        }
        std::size_t written = 0;
        try {
            note_lost(asked->lost);
            if (!has_stopped()) append_records(asked->records, written);
        } catch (const Error&) {
            if (!has_stopped()) throw;
        }
        const std::size_t whole_lines = text_of(asked->records.first(written)).rfind('\n') + 1;
        return wire::Appended{static_cast<std::uint32_t>(whole_lines)};
    }

    void append_notice() {
        const std::uint64_t lost = log_.note().lost();
        std::size_t written = 0;
        append_records(bytes_of(formatted("fsig: {} {} lost before this line\n", lost,
                                          lost == 1 ? "record was" : "records were")),
                       written);
        log_.note().set_lost(0);
    }

    [[nodiscard]] Steady::time_point next_seal_time() const {
        const auto sealed_at = log_.sealed_at();
        const auto heartbeat = sealed_at ? *sealed_at + settings_.heartbeat : first_heartbeat_;
        return log_.records().unsealed() == 0
                   ? heartbeat
                   : std::min(heartbeat, oldest_unsealed_ + settings_.seal_after);
    }

    /// An idle writer looks again within `seal_after`, so that an append need not wake its timer.
    [[nodiscard]] Timer::Wait time_to_look() const {
        return std::min<Timer::Wait>(
            {next_seal_time() - Steady::now(), settings_.seal_after, time_between_looks});
    }

    /// Every failure here is for good, so the timer then rests.
    Timer::Wait work_on_time() {
        std::unique_lock turn(turns_);
        Timer::Wait wait = max_duration;
        if (log_.has_failed()) return wait;
        const auto sealed_at = log_.sealed_at();
        try {
            next_seal_time() > Steady::now() ? log_.follow_log() : log_.seal();
            log_.keep_key_up();
            wait = time_to_look();
        } catch (const Error& error) {
            timed_failure_ = error;
        } catch (const std::exception& error) {
            timed_failure_ = Error(Errc::internal, error.what());
        }
        const auto failure = timed_failure_;
        const bool has_news = failure || log_.sealed_at() != sealed_at;
        turn.unlock();
        if (has_news && settings_.on_timed_seal) settings_.on_timed_seal(failure);
        return wait;
    }

    [[nodiscard]] bool may_rotate() const {
        return settings_.rotate_bytes && log_.periods_left() >= 2;
    }

    /// How many of `bytes` to append before the next seal: up to the end of the line that reaches
    /// `seal_bytes` or `rotate_bytes`.
    [[nodiscard]] std::size_t bytes_before_seal(ByteView bytes) const {
        const auto room = [](std::uint64_t size, std::uint64_t limit) {
            return size < limit ? limit - size : 1;
        };
        std::uint64_t least = room(log_.records().unsealed(), settings_.seal_bytes);
        if (may_rotate()) least = std::min(least, room(log_.records().size(), rotation_size()));
        if (least >= bytes.size()) return bytes.size();
        const std::string_view reach = text_of(bytes).substr(0, least + line_allowance);
        return std::min(reach.find('\n', least - 1), reach.size() - 1) + 1;
    }

    /// The size at which the file is due to be rotated.
    [[nodiscard]] std::uint64_t rotation_size() const {
        return log_.put_off_at() + std::min(settings_.rotate_bytes.value(), ~log_.put_off_at());
    }

    LogWriterOptions settings_;
    Path name_;  // as the caller gave it
    OpenLog log_;
    Steady::time_point first_heartbeat_ = Steady::now();
    Steady::time_point oldest_unsealed_;
    std::optional<Error> timed_failure_;
    Turns turns_;  // guards all of the above, and the pointer `server_`

    std::mutex warning_mutex_;
    std::optional<std::string> warning_;  // the server's

    // These come last, so that their threads stop first.
    std::optional<Timer> timer_;
    std::unique_ptr<Server> server_;
};

LogWriter::LogWriter(std::unique_ptr<State> state) : state_(std::move(state)) {}
LogWriter::LogWriter(LogWriter&& other) noexcept = default;

LogWriter& LogWriter::operator=(LogWriter&& other) noexcept {
    const LogWriter old(std::exchange(state_, std::move(other.state_)));
    return *this;
}

// A forked child lacks the threads that may have been at work on the state, so it can't destroy it.
LogWriter::~LogWriter() {
    if (state_ && state_->is_inherited()) state_.release()->log_as_it_is().wipe_inherited_key();
}

LogWriter LogWriter::open(const Path& secret_file, const Path& log,
                          const LogWriterOptions& options) {
    return LogWriter(std::make_unique<State>(secret_file, log, options));
}

struct LogWriter::Turn {
    State& state;
    std::unique_lock<Turns> lock = state.lock();
};

LogWriter::Turn LogWriter::turn() const {
    if (!state_) fail(Errc::invalid_argument, "this writer has been moved from");
    return {*state_};
}

void LogWriter::append(ByteView bytes, std::size_t* written) {
    std::size_t unwanted = 0;
    std::size_t& count = written != nullptr ? * written = 0 : unwanted;
    turn().state.append(bytes, count);
}

void LogWriter::append_records(ByteView records, std::size_t* written) {
    std::size_t unwanted = 0;
    std::size_t& count = written != nullptr ? * written = 0 : unwanted;
    turn().state.append_records(records, count);
}

void LogWriter::note_lost(std::uint64_t records) {
    turn().state.note_lost(records);
}

void LogWriter::listen(const Path& socket, LogSenders senders) {
    turn().state.listen(socket, senders);
}

void LogWriter::seal() {
    turn().state.log().seal();
}

void LogWriter::finish() {
    std::unique_ptr<Server> server = turn().state.take_server();
    server.reset();
    turn().state.log().finish();
}

Path LogWriter::rotate() {
    return turn().state.rotate();
}

std::optional<std::string> LogWriter::take_warning() {
    return turn().state.take_warning();
}

const PublicKey& LogWriter::public_key() const {
    return turn().state.log_as_it_is().key().public_key();
}

Period LogWriter::period() const {
    return turn().state.log_as_it_is().key().period();
}

std::uint64_t LogWriter::recovered_bytes() const {
    return turn().state.log_as_it_is().recovered_bytes();
}

}  // namespace fsig
