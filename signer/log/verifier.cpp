#include <fcntl.h>

#include <thread>

#include "fsig/log.hpp"
#include "signer/log/seals_file.hpp"
#include "src/fail.hpp"
#include "src/hash/hash.hpp"
#include "src/os/parallel.hpp"

namespace fsig {

using namespace detail;

namespace {

using Lines = LogReport::Lines;

File open_regular(const Path& path) {
    File file(path, O_RDONLY | O_NONBLOCK);
    if (!S_ISREG(file.status().st_mode))
        fail(Errc::storage, "{}: not a regular file", path.string());
    return file;
}

/// One file of a log, and its seals.
struct Segment {
    std::optional<File> seals;
    File records;

    explicit Segment(const Path& path)
        : seals(status_of(seals_path(path)) ? std::optional(open_regular(seals_path(path)))
                                            : std::nullopt),
          records(open_regular(path)) {}

    /// Opens the log's newest file. It retries for a while, since the writer may be in the middle
    /// of a rotation or about to write the file's first seal.
    static Segment open_live(const Path& path) {
        for (int tries_left = 100;; --tries_left) {
            try {
                Segment segment(path);
                if (tries_left == 0 ||
                    (segment.has_a_line() && segment.seals->is_at(seals_path(path))))
                    return segment;
            } catch (const Error&) {
                if (tries_left == 0) throw;
            }
            std::this_thread::sleep_for(std::chrono::milliseconds(15));
        }
    }

    [[nodiscard]] bool has_a_line() const {
        if (!seals) return false;
        Bytes start(std::min<std::uint64_t>(seals->size(), Seal::max_line_bytes + 128));
        start.resize(seals->read_at(0, start));
        return std::ranges::count(start, '\n') >= 2;
    }

    [[nodiscard]] bool matches(const Seal& seal, ProgressMeter& meter) const {
        thread_local Bytes block(std::size_t{128} << 10);
        Sha256 hash;
        for (std::uint64_t at = seal.start; at < seal.end;) {
            const auto part =
                std::span(block).first(std::min<std::uint64_t>(block.size(), seal.end - at));
            if (records.read_at(at, part) != part.size()) return false;
            hash.update(part);
            at += part.size();
            meter.add(part.size());
        }
        return hash.finish() == seal.data;
    }
};

/// Thrown at the first flaw in the log, to end the verification.
struct Flaw : std::runtime_error {
    Flaw(const std::string& problem, std::optional<std::uint64_t> last = {})
        : std::runtime_error(problem), last_line(last) {}
    std::optional<std::uint64_t> last_line;
};

/// Follows a chain of seals through a log's files.
class Walk {
public:
    Walk(const Verifier& verifier, const LogVerifyOptions& options, std::uint64_t bytes)
        : verifier_(verifier),
          options_(options),
          meter_(options.progress, "verifying the log", bytes) {
        if (options.start) checkpoints_.push_back(*options.start);
    }

    LogReport run(std::span<const Path> files) try {
        const Segment live = Segment::open_live(files.back());
        for (const Path& path : files.first(files.size() - 1)) follow(Segment(path), true);
        follow(live, false);
        judge();
        return report_;
    } catch (const Flaw& flaw) {
        report_.status = LogStatus::tampered;
        report_.problem = flaw.what();
        report_.damage = {file_, line_ends_ + 1, flaw.last_line};
        return report_;
    }

private:
    [[nodiscard]] const Digest& fingerprint() const { return trusted_->key.fingerprint(); }

    void check_key_of(const File& seals) {
        const auto named = key_of_seals(seals);
        if (!named)
            throw Flaw("it has no seals: its .seals file does not start with a valid header");
        if (trusted_ == nullptr) trusted_ = verifier_.find(*named);
        if (trusted_ != nullptr && fingerprint() == *named) return;
        std::string problem = "it is sealed by another key, " + to_hex(*named);
        if (verifier_.find(*named) == nullptr) problem += ", which is not trusted";
        if (std::ranges::count(options_.trust.revocations, named, &Revocation::successor) != 0)
            problem += "; a recovery key named that key as the successor";
        throw Flaw(problem);
    }

    void follow(const Segment& segment, bool more_follow) {
        file_ = segment.records.path();
        line_ends_ = 0;
        in_file_ = false;
        std::optional<SealsReader> reader;
        if (segment.seals) {
            check_key_of(*segment.seals);
            reader.emplace(*segment.seals);
        }
        // The seals are measured first, so a writer can only have added bytes that they don't
        // cover.
        const std::uint64_t size = segment.records.size();
        while (reader) {
            const auto batch = reader->next();
            if (batch.empty()) break;
            follow_batch(segment, batch);
        }
        if (!in_file_) {
            if (more_follow || !last_) throw Flaw("it has no seals");
            // A rotation stopped before the new file's first seal, so the log ends with the seal
            // that closed the previous file.
            report_.unsealed_bytes = size;
            return;
        }
        if (more_follow && !last_->closes)
            throw Flaw(fmt::format(
                "its seals stop at period {} with no rotation, and yet another file follows",
                last_->period.value));
        if (last_->closes && size > last_->end)
            throw Flaw("bytes were added after a rotation closed it");
        report_.unsealed_bytes = size - std::min(size, last_->end);
    }

    void follow_batch(const Segment& segment, const std::vector<std::optional<Seal>>& batch) {
        std::vector<Bytes> statements;
        std::vector<Claim> claims;
        statements.reserve(batch.size());
        for (const auto& seal : batch) {
            if (!seal) break;
            claims.push_back(
                {seal->period, statements.emplace_back(seal->statement(fingerprint())), seal->raw});
        }
        const std::vector<bool> genuine = trusted_->key.raw_verifier().verify_many(claims);

        // Hash the log only for seals whose ranges follow on from each other, so that the work is
        // bounded by the file's size.
        std::size_t count = 0;
        while (count < claims.size() && genuine[count] &&
               (count == 0 || batch[count]->start == batch[count - 1]->end))
            ++count;
        std::vector<std::uint8_t> matches(batch.size());
        parallel_for(
            count, [&](std::size_t i) { matches[i] = segment.matches(*batch[i], meter_) ? 1 : 0; });

        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (!batch[i]) throw Flaw("the next seal is damaged");
            const Seal& seal = *batch[i];
            if (!genuine[i])
                throw Flaw(fmt::format("the seal that claims period {} does not verify",
                                       seal.period.value),
                           last_line_of(seal));
            const Digest hash = sha256({statements[i]});
            check_link(seal, hash);
            if (matches[i] == 0) {
                const std::uint64_t size = segment.records.size();
                throw Flaw(
                    size < seal.end
                        ? fmt::format("it is cut short, or lines were dropped: it has {} "
                                      "bytes, and seal {} covers {}",
                                      size, seal.period.value, seal.end)
                        : fmt::format("these lines are not what seal {} covers", seal.period.value),
                    last_line_of(seal));
            }
            accept(seal, hash);
        }
    }

    [[nodiscard]] std::uint64_t last_line_of(const Seal& seal) const {
        return line_ends_ + std::max<std::uint64_t>(1, seal.line_ends + (seal.mid_line ? 1 : 0));
    }

    /// Checks the first seal. Only the log checkpoint `options_.start` allows earlier seals to be
    /// missing. Other log checkpoints do not, since a thief could begin a file just after one.
    void check_first(const Seal& seal) const {
        const std::uint64_t period = seal.period.value;
        const auto& start = options_.start;
        if (period != 0 && (!start || period - 1 > start->period.value))
            throw Flaw(fmt::format(
                "it starts at period {}: its earlier seals are missing, or their files "
                "must be given, or a log checkpoint of period {} must be given as its start",
                period, period - 1));
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if (checkpoint.fingerprint != fingerprint())
                throw Flaw("a log checkpoint is of another key's log");
            if (period != 0 && checkpoint.period.value < period - 1)
                throw Flaw(
                    fmt::format("it starts at period {}, after the log checkpoint of period {}",
                                period, checkpoint.period.value));
        }
    }

    void check_link(const Seal& seal, const Digest& hash) const {
        const std::uint64_t period = seal.period.value;
        if (!last_) check_first(seal);
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if ((checkpoint.period == seal.period && checkpoint.seal != hash) ||
                (period > 0 && checkpoint.period.value == period - 1 &&
                 checkpoint.seal != seal.previous))
                throw Flaw(fmt::format("seal {} is not the one in the log checkpoint",
                                       checkpoint.period.value));
        }
        if (last_ && period != last_->period.value + 1)
            throw Flaw(fmt::format("seal {} follows seal {}: seals are missing or out of order",
                                   period, last_->period.value));
        if (last_ && seal.previous != last_hash_)
            throw Flaw(fmt::format(
                "seal {} was made after another seal than the one before it in this log", period));
        if (seal.opens == in_file_ || (last_ && last_->closes != seal.opens) ||
            seal.start != (in_file_ ? last_->end : 0))
            throw Flaw(fmt::format("seal {} is not in its place in the files", period));
    }

    void accept(const Seal& seal, const Digest& hash) {
        const bool trusted = !trusted_->cutoff || seal.period < *trusted_->cutoff;
        auto& span = trusted ? report_.covered : report_.past_cutoff;
        const bool goes_on =
            span && in_file_ && last_->mid_line;  // its first line is already counted
        if (!span) span = {seal.period, seal.period, seal.time, seal.time};
        span->last = seal.period;
        span->last_time = seal.time;
        span->records += seal.line_ends + (seal.mid_line ? 1 : 0) - (goes_on ? 1 : 0);
        span->bytes += seal.end - seal.start;
        if (trusted) report_.last_good = {fingerprint(), seal.period, hash};

        if (seal.recovered && ++report_.recovery_count <= LogReport::max_events)
            report_.recoveries.push_back(
                {seal.period, {file_, line_ends_ + 1, last_line_of(seal)}});
        if (last_ && (seal.clock_stepped || seal.time < last_->time) &&
            ++report_.clock_step_count <= LogReport::max_events)
            report_.clock_steps.push_back({seal.period, last_->time, seal.time});

        line_ends_ += seal.line_ends;
        in_file_ = true;
        last_ = seal;
        last_hash_ = hash;
    }

    void judge() {
        const auto set = [&](LogStatus status, std::string problem = {}) {
            report_.status = status;
            report_.problem = std::move(problem);
        };
        report_.continues = last_->closes;
        if (report_.past_cutoff)
            return set(LogStatus::after_cutoff,
                       fmt::format("seals from period {} on are not before the cutoff",
                                   report_.past_cutoff->first.value));
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if (checkpoint.period > last_->period)
                return set(
                    LogStatus::cut_short,
                    fmt::format(
                        "it ends at period {}, and a log checkpoint shows that it reached {}",
                        last_->period.value, checkpoint.period.value));
        }
        if (last_->time > now(options_.trust.clock) + max_clock_skew)
            return set(LogStatus::from_future,
                       "its last seal is from the future, " + to_text(last_->time));
        // Measure the age at the time when the seals' size was read, since verifying a long log
        // takes a while.
        if (const Duration age = began_ - last_->time; options_.max_age && age > *options_.max_age)
            return set(
                LogStatus::stale,
                fmt::format("its last seal is {} old: it has been cut, or its writer has stopped",
                            to_text(age)));
        set(report_.unsealed_bytes != 0   ? LogStatus::unsealed_tail
            : report_.recovery_count != 0 ? LogStatus::recovered
                                          : LogStatus::intact);
    }

    const Verifier& verifier_;
    const LogVerifyOptions& options_;
    std::vector<LogCheckpoint> checkpoints_ = options_.checkpoints;  // and the start
    ProgressMeter meter_;
    Time began_ = now(options_.trust.clock);
    LogReport report_;
    const TrustedKey* trusted_ = nullptr;
    std::optional<Seal> last_;
    Digest last_hash_{};

    Path file_;
    bool in_file_ = false;         // `last_` is of this file
    std::uint64_t line_ends_ = 0;  // in this file, so far
};

}  // namespace

LogReport verify_log(std::span<const Path> files, std::span<const PublicKey> keys,
                     const LogVerifyOptions& options) {
    if (files.empty()) fail(Errc::invalid_argument, "there is no log to verify");
    if (!options.max_age && options.checkpoints.empty() && !options.allow_truncated) {
        fail(Errc::invalid_argument,
             "a log that was cut looks like a quiet one: set `max_age`, give a log checkpoint, or "
             "set `allow_truncated`");
    }
    const Verifier verifier(keys, options.trust);
    std::uint64_t bytes = 0;
    for (const Path& file : files) {
        std::error_code error;
        const std::uint64_t size = std::filesystem::file_size(file, error);
        bytes += error ? 0 : size;
    }
    return Walk(verifier, options, std::max<std::uint64_t>(bytes, 1)).run(files);
}

}  // namespace fsig
