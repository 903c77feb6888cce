#include <algorithm>
#include <utility>

#include "fsig/log.hpp"
#include "log/chain.hpp"
#include "log/finder.hpp"
#include "log/segment.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"

namespace fsig {

using namespace detail;

namespace {

using Match = ByteTally::Match;

using Needed = LogFinder::Needed;

/// The longest that a copy of a log is taken to last, from its last read to the truncation.
constexpr std::chrono::minutes longest_copy{5};

/// Follows a chain of seals through a log's files.
class Walk {
public:
    Walk(const Verifier& verifier, const LogVerifyOptions& options, Needed needed,
         ProgressMeter& meter)
        : verifier_(verifier), options_(options), needed_(needed), meter_(meter) {
        if (options.start) checkpoints_.push_back(*options.start);
    }

    LogReport run(std::span<const LogFile> files) try {
        for (const LogFile& file : files) {
            if (needed_ == Needed::seals || !file.lacks_records)
                report_.files.push_back(name_of(file));
        }
        if (report_.files.empty()) report_.files.push_back(name_of(files.back()));
        // The newest file is measured first, since `began_` is compared with its last seal.
        Segment newest(files.back(), needed_ != Needed::seals, meter_);
        for (const LogFile& file : files.first(files.size() - 1)) {
            Segment segment(file, needed_ != Needed::seals, meter_);
            follow(file, segment, true);
        }
        follow(files.back(), newest, false);
        judge_end(report_, *trusted_, chain_.last().value(), options_, began_);
        return report_;
    } catch (const Flaw& flaw) {
        return shortfall_ ? shortfall_->unexcused : report_of(flaw);
    }

private:
    /// The file has ended before its seals. Only the seal that closes it can excuse that.
    struct Shortfall {
        LogReport unexcused;
        LogReport::Loss loss;
        Period period;
        Time time;
        Time latest = time;  // of the seals since
    };

    [[nodiscard]] LogReport report_of(const Flaw& flaw) const {
        LogReport report = report_;
        report.status = flaw.status;
        report.problem = flaw.what();
        report.damage = {file_, (in_file_ ? chain_.line_ends() : 0) + 1, flaw.last_line};
        return report;
    }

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
        const LogFile* const earlier = std::exchange(current_, &file);
        file_ = name_of(file);
        in_file_ = false;
        if (segment.unreadable) throw Flaw(*segment.unreadable);
        if (segment.seals) check_key_of(*segment.seals);
        if (needed_ != Needed::seals && !segment.records) check_needs_no_records(file);
        for (auto batch = segment.next_seals(); !batch.empty(); batch = segment.next_seals())
            follow_batch(segment, batch);
        if (shortfall_) excuse_shortfall();
        if (!segment.seals && last && is_stray_after(*earlier)) {
            throw Flaw(
                LogStatus::stray_file,
                "it has no seals, and the log ends without it; if it is a stray file, leave it "
                "out");
        }
        // A rotation may stop before the new file's first seal. The log then ends with the seal
        // that closed the previous file.
        if (!in_file_ && (more_follow || !last || !last->closes)) throw Flaw("it has no seals");
        const bool may_have_tail = in_file_ && last->in_doubt && last->recovered;
        if (may_have_tail)
            report_.warnings.push_back(formatted(
                "no seal covers any last lines of {}: its writer was killed, and it was rotated "
                "before the next one could seal them",
                file_.string()));
        if (!segment.records) return;
        const std::uint64_t tail = segment.bytes_after(in_file_ ? last->end : 0);
        report_.unsealed_bytes += tail;
        // A writer whose rotation has failed goes on in the same file, with another seal.
        if (in_file_ && last->closes && tail != 0 && !may_have_tail &&
            (more_follow || !segment.seals->has_grown()))
            throw Flaw("bytes were added after a rotation closed it");
        if (!segment.size())
            report_.warnings.emplace_back(
                "it is compressed, so only the start of its unsealed tail was read and counted");
    }

    /// Whether this file, which has no seals, was never part of the log. A file that a rotation has
    /// named was, and so was the one that the rotation of `earlier` started.
    [[nodiscard]] bool is_stray_after(const LogFile& earlier) const {
        if (current_->closing()) return false;
        return earlier.closing() ? earlier.live_name().filename() != current_->records.filename()
                                 : !chain_.last().value().closes;
    }

    /// Seals need no file if they cover nothing, or only what comes before `options_.start`.
    void check_needs_no_records(const LogFile& file) const try {
        for_each_seal(file, [&](const Digest& /*key*/, const Seal& seal) {
            if (seal.end == seal.start || is_retired(seal)) return true;
            if (!file.left_out)
                throw Flaw(formatted("the file is missing, though its seals are there, in {}",
                                     file.seals.string()));
            throw Flaw(LogStatus::file_not_given,
                       formatted("its records are in {}, which was not given. If the log has just "
                                 "been rotated, list its files again",
                                 file.left_out->string()));
        });
    } catch (const Error& error) {
        if (error.code() != Errc::malformed) throw;  // The walk reports the damage.
    }

    [[nodiscard]] bool is_retired(const Seal& seal) const {
        return options_.start && seal.period <= options_.start->period;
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
        std::vector<ByteTally::Result> matches(count);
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
            // These are the counts for a witness, which has only the writer's word for them.
            ByteTally::Result found{.matching_bytes = seal.end - seal.start,
                                    .matching_line_ends = seal.line_ends};
            if (needed_ != Needed::seals) {
                found = {Match::too_few};
                if (segment.records && !shortfall_)
                    found = i < count ? matches[i] : segment.compare_with(seal);
                if (seal.end != seal.start && (segment.records || !is_retired(seal)))
                    check_bytes(segment, seal, found);
            }
            accept(seal, hash, found);
        }
    }

    [[nodiscard]] std::optional<std::uint64_t> last_line_of(const Seal& seal) const {
        if (seal.opens == in_file_) return std::nullopt;
        return chain_.lines_of(seal).second;
    }

    void check_bytes(const Segment& segment, const Seal& seal, const ByteTally::Result& found) {
        if (found.match == Match::same) return;
        const std::uint64_t period = seal.period.value;
        const std::uint64_t size = segment.records ? segment.size().value_or(seal.end) : 0;
        const Flaw flaw(
            found.match == Match::other_lines
                ? formatted("seal {} miscounts the lines in the bytes that it covers", period)
            : size < seal.end
                ? formatted("it is cut short, or lines were dropped: it has {} bytes, and "
                            "seal {} covers {}",
                            size, period, seal.end)
                : formatted("these lines are not what seal {} covers", period),
            last_line_of(seal));
        if (found.match != Match::too_few || !segment.records) throw Flaw(flaw);
        const auto [first, last] = chain_.lines_of(seal);
        if (!shortfall_)
            shortfall_ = {report_of(flaw),
                          {{file_, first + found.matching_line_ends}},
                          seal.period,
                          seal.time};
        shortfall_->loss.lines.last = last;
        shortfall_->loss.missing_bytes += seal.end - seal.start - found.bytes;
        shortfall_->loss.missing_records +=
            seal.line_ends - std::min(seal.line_ends, found.line_ends);
    }

    void excuse_shortfall() {
        const Seal& last = chain_.last().value();
        Shortfall& shortfall = shortfall_.value();
        // A seal that a thief may have made is no excuse for one that the thief could not have.
        const auto& cutoff = trusted_->cutoff;
        if (!last.in_doubt || shortfall.latest - shortfall.time > longest_copy ||
            (cutoff && shortfall.period < *cutoff && *cutoff <= last.period))
            throw Flaw("it is cut short");
        if (last.mid_line) ++shortfall.loss.missing_records;
        if (++report_.loss_count <= LogReport::max_events) report_.losses.push_back(shortfall.loss);
        shortfall_.reset();
    }

    /// The name of the missing file before the one that `opening` opens, and whether it is there.
    [[nodiscard]] std::pair<std::string, bool> file_before(const Seal& opening) const {
        const LogFile before = current_->before(opening);
        const Path& name = name_of(before);
        for (const Path& each : {name, Path(name) += ".gz"}) {
            if (status_of(each) && std::ranges::count(report_.files, each) == 0)
                return {name, true};
        }
        // Another program may have given the records a name of its own.
        return {before.has_seals() ? formatted("the file that {} seals", before.seals.string())
                                   : name.string(),
                false};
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
                                  period, file_before(seal).first, remedy));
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
            const auto [name, is_there] = file_before(seal);
            throw Flaw(is_there ? LogStatus::file_not_given : LogStatus::tampered,
                       formatted("seals {} to {} are missing before it; they should end in {}{}",
                                 last->period.value + 1, period - 1, name,
                                 is_there ? ", which was not given. If the log has just been "
                                            "rotated, list its files again"
                                          : ""));
        }
        chain_.check_next(seal);
        if (seal.opens == in_file_)
            throw Flaw(formatted("seal {} is not in its place in the files", period));
    }

    void accept(const Seal& seal, const Digest& hash, const ByteTally::Result& found) {
        const auto [first_line, last_line] = chain_.lines_of(seal);
        const bool is_whole = found.matching_bytes == seal.end - seal.start;
        const Seal checked{.period = seal.period,
                           .time = seal.time,
                           .recovered = seal.recovered,
                           .end = found.matching_bytes,
                           .line_ends = found.matching_line_ends};
        if (add_to_report(report_, *trusted_, checked, hash) && seal.end != seal.start) {
            report_.split_record.reset();
            if (seal.mid_line && is_whole) report_.split_record = {file_, last_line, last_line};
        }
        if (seal.recovered && report_.recovery_count <= LogReport::max_events)
            report_.recoveries.push_back({seal.period, {file_, first_line, last_line}});
        const auto& last = chain_.last();
        if (follows_a_clock_step(seal, last) && ++report_.clock_step_count <= LogReport::max_events)
            report_.clock_steps.push_back({seal.period, last->time, seal.time});
        if (shortfall_) shortfall_->latest = std::max(shortfall_->latest, seal.time);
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

    const LogFile* current_ = nullptr;
    Path file_;  // as the report names it
    std::optional<Shortfall> shortfall_;
    bool in_file_ = false;  // the chain's last seal is of this file
};

/// Leaves out the seals of files that were deleted after `start` was written.
void drop_retired(std::vector<LogFile>& files, const LogCheckpoint& start) {
    const auto is_retired = [&](const LogFile& file) {
        const auto closing = file.closing();
        return file.lacks_records && closing && *closing <= start.period;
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
    LogFinder finder(names, needed,
                     options.start ? std::optional(options.start->period) : std::nullopt);
    for (;;) {
        std::vector<LogFile> files = finder.find();
        if (options.start && needed != Needed::seals) drop_retired(files, *options.start);
        ProgressMeter meter("verifying the log", size_of(files, needed));
        try {
            LogReport report = Walk(verifier, all_options, needed, meter).run(files);
            judge_keyring(report, verifier);
            if (!report.damage || !finder.has_moved_on()) return report;
        } catch (const Error& error) {
            if (error.code() != Errc::storage || !finder.has_moved_on()) throw;
        }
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
