#include <algorithm>
#include <utility>

#include "fsig/log.hpp"
#include "log/chain.hpp"
#include "log/rotation.hpp"
#include "log/segment.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"

namespace fsig {

using namespace detail;

namespace {

using Match = ByteTally::Match;

/// The rotation that gave a file its name, before any compression.
std::optional<Rotation> rotation_of(const Path& file) {
    return Rotation::that_makes(compression_by_name(file) == Compression::gzip ? file.stem()
                                                                               : file.filename());
}

/// Follows a chain of seals through a log's files.
class Walk {
public:
    Walk(const Verifier& verifier, const LogVerifyOptions& options, Needed needed,
         ProgressMeter& meter)
        : verifier_(verifier), options_(options), needed_(needed), meter_(meter) {
        if (options.start) checkpoints_.push_back(*options.start);
    }

    LogReport run(std::span<const LogFile> files, Patience& patience) try {
        for (const LogFile& file : files) report_.files.push_back(name_of(file));
        // The newest file is opened first, before a rotation can give it another name.
        std::optional<Segment> newest;
        patience.until([&] {
            const auto& seals = newest.emplace(files.back(), needed_, meter_).seals;
            return seals && seals->has_more() && seals->file().is_at(files.back().seals);
        });
        for (const LogFile& file : files.first(files.size() - 1)) {
            Segment segment(file, needed_, meter_);
            follow(file, segment, true);
        }
        follow(files.back(), newest.value(), false);
        judge_end(report_, *trusted_, chain_.last().value(), options_, began_);
        return report_;
    } catch (const Flaw& flaw) {
        report_.status = flaw.status;
        report_.problem = flaw.what();
        report_.damage = {file_, (in_file_ ? chain_.line_ends() : 0) + 1, flaw.last_line};
        return report_;
    }

    /// The file that should have the seals that `run` found missing, if it is there.
    [[nodiscard]] const std::optional<Path>& left_out() const { return left_out_; }

private:
    [[nodiscard]] const Path& name_of(const LogFile& file) const {
        return needed_ == Needed::seals ? file.seals : file.records;
    }

    [[nodiscard]] const Digest& fingerprint() const { return trusted_->key.fingerprint(); }

    void check_key_of(const SealsReader& seals) {
        if (!seals.key())
            throw Flaw("it has no seals: its .seals file does not start with a valid header");
        const TrustedKey& named = key_named(*seals.key(), verifier_);
        if (trusted_ != nullptr && trusted_ != &named)
            throw Flaw("it is sealed by another key, " + to_hex(*seals.key()));
        trusted_ = &named;
    }

    void follow(const LogFile& file, Segment& segment, bool more_follow) {
        const auto& last = chain_.last();
        const bool has_seals = segment.seals && segment.seals->has_more();
        if (has_seals && last && !last->closes && segment.seals->key() == fingerprint())
            throw Flaw(formatted(
                "its seals stop at period {} with no rotation, and yet another file follows",
                last->period.value));
        const Path earlier = std::exchange(records_name_, file.records);
        file_ = name_of(file);
        in_file_ = false;
        if (segment.unreadable) throw Flaw(*segment.unreadable);
        if (segment.seals) check_key_of(*segment.seals);
        if (needed_ != Needed::seals && !segment.records)
            throw Flaw("the file is missing, though its seals are there");
        for (auto batch = segment.next_seals(); !batch.empty(); batch = segment.next_seals())
            follow_batch(segment, batch);
        if (!segment.seals && last && is_stray_after(earlier)) {
            throw Flaw(
                LogStatus::stray_file,
                "it has no seals, and the log ends without it; if it is a stray file, leave it "
                "out");
        }
        // A rotation may stop before the new file's first seal. The log then ends with the seal
        // that closed the previous file.
        if (!in_file_ && (more_follow || !last || !last->closes)) throw Flaw("it has no seals");
        if (!segment.records) return;
        report_.unsealed_bytes = segment.bytes_after(in_file_ ? last->end : 0);
        // A writer whose rotation has failed goes on in the same file, with another seal.
        if (in_file_ && last->closes && report_.unsealed_bytes != 0 &&
            (more_follow || !segment.seals->has_grown()))
            throw Flaw("bytes were added after a rotation closed it");
        if (!segment.size())
            report_.warnings.emplace_back(
                "it is compressed, so only the start of its unsealed tail was read and counted");
    }

    /// Whether this file, which has no seals, was never part of the log. A file that a rotation has
    /// named was, and so was the one that the rotation of `earlier` started.
    [[nodiscard]] bool is_stray_after(const Path& earlier) const {
        if (rotation_of(records_name_)) return false;
        const auto rotation = rotation_of(earlier);
        return rotation ? rotation->log() != records_name_.filename()
                        : !chain_.last().value().closes;
    }

    void follow_batch(Segment& segment, const std::vector<std::optional<Seal>>& batch) {
        std::vector<Bytes> statements;
        std::vector<Claim> claims;
        statements.reserve(batch.size());
        for (const auto& seal : batch) {
            if (!seal) break;
            claims.push_back(
                {seal->period, statements.emplace_back(seal->statement(fingerprint())), seal->raw});
        }
        const std::vector<bool> genuine = trusted_->key.raw_verifier().verify_many(claims);

        // Hash ahead only for seals whose ranges follow on from each other, so that the work is
        // bounded by the file's size. A compressed file can only be read in order.
        std::size_t count = 0;
        while (segment.records && !segment.records->is_compressed() && count < claims.size() &&
               genuine[count] && (count == 0 || batch[count]->start == batch[count - 1]->end))
            ++count;
        std::vector<Match> matches(count);
        parallel_for(count, [&](std::size_t i) { matches[i] = segment.compare_with(*batch[i]); });

        for (std::size_t i = 0; i < batch.size(); ++i) {
            if (!batch[i]) throw Flaw("the next seal is damaged");
            const Seal& seal = *batch[i];
            if (!genuine[i])
                throw Flaw(
                    formatted("the seal that claims period {} does not verify", seal.period.value),
                    last_line_of(seal));
            const Digest hash = sha256({statements[i]});
            check_link(seal, hash);
            if (segment.records)
                check_bytes(segment, seal, i < count ? matches[i] : segment.compare_with(seal));
            accept(seal, hash);
        }
    }

    [[nodiscard]] std::optional<std::uint64_t> last_line_of(const Seal& seal) const {
        if (seal.opens == in_file_) return std::nullopt;
        return chain_.lines_of(seal).second;
    }

    void check_bytes(const Segment& segment, const Seal& seal, Match match) const {
        if (match == Match::same) return;
        const std::uint64_t period = seal.period.value;
        const std::uint64_t size = segment.size().value_or(seal.end);
        throw Flaw(
            match == Match::other_lines
                ? formatted("seal {} miscounts the lines in the bytes that it covers", period)
            : size < seal.end
                ? formatted("it is cut short, or lines were dropped: it has {} bytes, and "
                            "seal {} covers {}",
                            size, period, seal.end)
                : formatted("these lines are not what seal {} covers", period),
            last_line_of(seal));
    }

    /// Names the missing file before the one that `opening` opens, and looks whether it is there.
    [[nodiscard]] std::string file_before(const Seal& opening) {
        const LogFile before = LogFile::named(name_before(records_name_, opening));
        const Path& name = name_of(before);
        for (const Path& each : {Path(name) += ".gz", name}) {
            if (status_of(each) && std::ranges::count(report_.files, each) == 0) left_out_ = each;
        }
        return name;
    }

    /// Checks the first seal. Only the log checkpoint `options_.start` allows earlier seals to be
    /// missing. Other log checkpoints do not, since a thief could begin a file just after one.
    void check_first(const Seal& seal) {
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if (checkpoint.fingerprint != fingerprint())
                throw Flaw("a log checkpoint is of another key's log");
        }
        const std::uint64_t period = seal.period.value;
        if (period == 0) return;
        if (!seal.opens) throw Flaw(formatted("its seals before period {} are missing", period));
        const auto lacks = [&](const std::string& remedy) {
            return Flaw(LogStatus::beginning_missing,
                        formatted("the log's beginning is missing, since this file starts at "
                                  "period {}; give all the "
                                  "earlier files too, of which the last is {}, or {}",
                                  period, file_before(seal), remedy));
        };
        if (!options_.start || options_.start->period.value < period - 1)
            throw lacks(formatted("start from a log checkpoint of period {}", period - 1));
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if (checkpoint.period.value < period - 1)
                throw lacks(formatted("leave out the log checkpoint of period {}, which needs them",
                                      checkpoint.period.value));
        }
    }

    void check_link(const Seal& seal, const Digest& hash) {
        const std::uint64_t period = seal.period.value;
        const auto& last = chain_.last();
        if (!last) check_first(seal);
        for (const LogCheckpoint& checkpoint : checkpoints_) {
            if ((checkpoint.period == seal.period && checkpoint.seal != hash) ||
                (period > 0 && checkpoint.period.value == period - 1 &&
                 checkpoint.seal != seal.previous))
                throw Flaw(formatted("seal {} is not the one in the log checkpoint",
                                     checkpoint.period.value));
        }
        if (last && !in_file_ && seal.opens && period > last->period.value + 1) {
            const std::string name = file_before(seal);
            throw Flaw(left_out_ ? LogStatus::file_not_given : LogStatus::tampered,
                       formatted("seals {} to {} are missing before it; they should end in {}{}",
                                 last->period.value + 1, period - 1, name,
                                 left_out_ ? ", which was not given. If the log has just been "
                                             "rotated, list its files again"
                                           : ""));
        }
        chain_.check_next(seal);
        if (seal.opens == in_file_)
            throw Flaw(formatted("seal {} is not in its place in the files", period));
    }

    void accept(const Seal& seal, const Digest& hash) {
        const auto [first_line, last_line] = chain_.lines_of(seal);
        if (add_to_report(report_, *trusted_, seal, hash) && seal.end != seal.start) {
            report_.split_record.reset();
            if (seal.mid_line) report_.split_record = {file_, last_line, last_line};
        }
        if (seal.recovered && report_.recovery_count <= LogReport::max_events)
            report_.recoveries.push_back({seal.period, {file_, first_line, last_line}});
        const auto& last = chain_.last();
        if (last && (seal.clock_stepped || seal.time < last->time) &&
            ++report_.clock_step_count <= LogReport::max_events)
            report_.clock_steps.push_back({seal.period, last->time, seal.time});
        chain_.add(seal, hash);
        in_file_ = true;
    }

    const Verifier& verifier_;
    const LogVerifyOptions& options_;
    Needed needed_;
    ProgressMeter& meter_;
    std::vector<LogCheckpoint> checkpoints_ = options_.checkpoints;  // and the start
    Time began_ = now(options_.trust.clock);
    LogReport report_;
    const TrustedKey* trusted_ = nullptr;
    SealChain chain_;

    Path file_;          // as the report names it
    Path records_name_;  // of the same file
    std::optional<Path> left_out_;
    bool in_file_ = false;  // the chain's last seal is of this file
};

/// Leaves out the seals of files that were deleted after `start` was written.
void drop_retired(std::vector<LogFile>& files, const LogCheckpoint& start) {
    const auto is_retired = [&](const LogFile& file) {
        const auto rotation = Rotation::that_makes(file.records);
        return file.lacks_records && rotation && rotation->closing() <= start.period;
    };
    files.erase(files.begin(), std::find_if_not(files.begin(), files.end() - 1, is_retired));
}

/// For the progress bar, so it is at least 1.
std::uint64_t size_of(std::span<const LogFile> files, Needed needed) {
    std::uint64_t bytes = 0;
    for (const LogFile& file : files) {
        std::error_code error;
        const std::uint64_t size =
            std::filesystem::file_size(needed == Needed::seals ? file.seals : file.records, error);
        bytes += error ? 0 : size;
    }
    return std::max<std::uint64_t>(bytes, 1);
}

bool is_renamed_since(const Path& file, std::chrono::system_clock::time_point time) {
    const auto status = status_of(file);
    return status && std::chrono::seconds(status->st_ctim.tv_sec) +
                             std::chrono::nanoseconds(status->st_ctim.tv_nsec) >=
                         time.time_since_epoch();
}

LogReport walk_through(std::span<const Path> names, Needed needed, const Keyring& keys,
                       const LogVerifyOptions& options) {
    if (!options.max_age && options.checkpoints.empty() && !options.allow_truncated) {
        throw MendableError(Errc::invalid_argument, MendableError::Remedy::judge_end,
                            "a log that was cut looks like a quiet one, so give its greatest age "
                            "or a log checkpoint, or allow it to be truncated");
    }
    const Verifier verifier = verifier_for_log(keys, options.trust);
    // A key's own revocations also show how far its log should reach.
    LogVerifyOptions all_options = options;
    std::ranges::copy(keys.revocations(), std::back_inserter(all_options.trust.revocations));
    const auto began = std::chrono::system_clock::now();
    std::vector<Path> all(names.begin(), names.end());
    for (int tries_left = 10;; --tries_left) {
        Patience patience;
        std::vector<LogFile> files = find_log_files(all, needed, patience);
        if (options.start && needed != Needed::seals) drop_retired(files, *options.start);
        ProgressMeter meter("verifying the log", size_of(files, needed));
        Walk walk(verifier, all_options, needed, meter);
        LogReport report = walk.run(files, patience);
        // The caller could not name a file that a rotation has made since this call began.
        if (tries_left == 0 || !walk.left_out() || !is_renamed_since(*walk.left_out(), began))
            return report;
        all.push_back(*walk.left_out());
    }
}

}  // namespace

LogReport verify_log(std::span<const Path> files, const Keyring& keys,
                     const LogVerifyOptions& options) {
    return walk_through(files, Needed::records_and_seals, keys, options);
}

LogReport verify_seals(std::span<const Path> files, const Keyring& keys,
                       const LogVerifyOptions& options) {
    return walk_through(files, Needed::seals, keys, options);
}

}  // namespace fsig
