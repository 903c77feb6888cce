#include "log/excerpt_plan.hpp"

#include "src/fail.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {
namespace {

/// The seal that closed the file before the one that `opening` opens, if it can be found.
std::optional<Seal> closing_seal_before(const LogFile& file, const Digest& key,
                                        const Seal& opening) try {
    std::optional<Seal> found;
    for_each_seal(file.before(opening), [&](const Digest& /*key*/, const Seal& seal) {
        if (seal.closes && seal.hash(key) == opening.previous) found = seal;
        return !found;
    });
    return found;
} catch (const Error&) {
    return std::nullopt;  // The excerpt then says that its first line's start is unproven.
}

/// Is shown each seal in turn, and told which of them the excerpt must reach.
class Planner {
public:
    /// `chain` has the seals of `file` that come before `seal`. If `is_wanted`, the run starts here
    /// unless it has started already, and goes at least this far.
    void add(const LogFile& file, const Digest& key, const Seal& seal, const SealChain& chain,
             bool is_wanted) {
        const bool follows = last_ && seal.previous == last_->hash(key);
        if (!follows && last_) gap_ = {last_->period, seal.period};
        // A run starts right after some bytes, since only their seal shows where a line starts.
        if (!planned_ && (!follows || last_->end != 0)) restart(file, key, seal, follows);
        last_ = seal;
        if (gap_ && is_wanted && (planned_ || !follows))
            fail(Errc::invalid_argument,
                 "{}: the seals between {} and {} are missing before it; give all the log's files",
                 file.records.string(), gap_->first.value, gap_->second.value);
        if (is_wanted && !planned_) start_at(file, seal, chain);
        extend(file, seal, chain);
        if (!is_wanted) return;
        growing_.last_hash = seal.hash(key);
        growing_.extraction.complete = complete_.span();
        planned_ = growing_;
        planned_bytes_ = bytes_;
    }

    [[nodiscard]] bool has_a_run() const { return planned_.has_value(); }

    [[nodiscard]] ExcerptPlan finish() {
        ExcerptPlan plan = planned_.value();
        if (plan.head.seal_count > max_excerpt_seals || planned_bytes_ > max_excerpt_bytes)
            fail(
                Errc::too_large,
                "{}: those lines take {} seals and {} bytes, and an excerpt holds at most {} seals "
                "and {} GiB; make several",
                plan.files[0].records.string(), plan.head.seal_count, planned_bytes_,
                max_excerpt_seals, max_excerpt_bytes >> 30);
        for (const LogFile& file : std::span(first_wanted_, &plan.files.back() + 1))
            plan.extraction.files.push_back(file.records);
        return plan;
    }

private:
    void restart(const LogFile& file, const Digest& key, const Seal& seal, bool follows) {
        growing_ = {.head = {.fingerprint = key}, .files = {&file, 1}, .run_start = seal.period};
        if (follows) growing_.head.before = last_;
        if (!follows && seal.period.value != 0)
            growing_.head.before = closing_seal_before(file, key, seal);
        bytes_ = growing_.head.encode().size();
        complete_ = {};
        if (const auto& before = growing_.head.before) {
            complete_.add(*before, false);
            growing_.version = before->version();
        }
    }

    void start_at(const LogFile& file, const Seal& seal, const SealChain& chain) {
        gap_.reset();
        first_wanted_ = &file;
        const LineStart start = growing_.head.line_start(growing_.run_start);
        const std::uint64_t line = chain.lines_of(seal).first;
        growing_.extraction = {.first = seal.period,
                               .last = seal.period,
                               .lines = {line, line},
                               .starts_mid_line = start == LineStart::partial,
                               .start_unproven = start == LineStart::unproven};
    }

    void extend(const LogFile& file, const Seal& seal, const SealChain& chain) {
        growing_.version =
            std::max(growing_.version, excerpt_version_for(seal, growing_.head.seal_count++ != 0));
        growing_.files = {growing_.files.data(), &file + 1};
        bytes_ += encode_for_excerpt(seal).size() + seal.end - seal.start;
        complete_.add(seal, true);
        Extraction& extraction = growing_.extraction;
        extraction.last = seal.period;
        extraction.bytes += seal.end - seal.start;
        extraction.lines.last = seal.end != seal.start ? chain.lines_of(seal).second
                                : seal.opens           ? 0
                                             : chain.line_ends() + (seal.mid_line ? 1 : 0);
        if (seal.end != seal.start) extraction.ends_mid_line = seal.mid_line;
    }

    std::optional<Seal> last_;
    std::optional<std::pair<Period, Period>> gap_;
    ExcerptPlan growing_;                          // up to the latest seal
    std::optional<ExcerptPlan> planned_;           // up to the latest seal that is wanted
    std::uint64_t bytes_ = 0, planned_bytes_ = 0;  // of their payloads
    CompleteSpan complete_;
    const LogFile* first_wanted_ = nullptr;
};

}  // namespace

void follow_seals(const LogFile& file,
                  const std::function<bool(const Digest&, const Seal&, const SealChain&)>& use) {
    SealChain chain;
    try {
        for_each_seal(file, [&](const Digest& key, const Seal& seal) {
            chain.check_next(seal);
            if (seal.opens == chain.last().has_value())
                throw Flaw(formatted("seal {} is not in its place", seal.period.value));
            const bool more = use(key, seal, chain);
            chain.add(seal, seal.hash(key));
            return more;
        });
    } catch (const Flaw& flaw) {
        fail(Errc::malformed, "{}: {}", file.seals.string(), flaw.what());
    }
}

ExcerptPlan ExcerptPlan::for_lines(const LogFile& file, LineRange wanted) {
    ProgressMeter meter("looking for the lines", wanted.last);
    Planner planner;
    std::uint64_t lines = 0;
    follow_seals(file, [&](const Digest& key, const Seal& seal, const SealChain& chain) {
        meter.add(std::min(seal.line_ends, wanted.last - chain.line_ends()));
        if (seal.end != seal.start) lines = chain.lines_of(seal).second;
        // A seal of no bytes is needed only as a link to a later one.
        planner.add(file, key, seal, chain, seal.end != seal.start && lines >= wanted.first);
        return chain.line_ends() + seal.line_ends < wanted.last;
    });
    if (lines < wanted.last)
        fail(Errc::invalid_argument, "{}: line {} is not sealed; the file has {} sealed lines",
             file.records.string(), wanted.last, lines);
    return planner.finish();
}

ExcerptPlan ExcerptPlan::for_span(std::span<const LogFile> files, Time since, Time until) {
    ProgressMeter meter("looking for the seals", files.size());
    Planner planner;
    std::optional<Time> oldest;
    Time previous{};
    for (const LogFile& file : files) {
        follow_seals(file, [&](const Digest& key, const Seal& seal, const SealChain& chain) {
            if (!oldest) oldest = previous = seal.time;
            // Its records were written between the previous seal's time and its own.
            planner.add(file, key, seal, chain,
                        seal.time >= since && std::min(previous, seal.time) <= until);
            previous = seal.time;
            meter.add(0);
            return true;
        });
        meter.add(1);
    }
    if (!planner.has_a_run())
        fail(Errc::invalid_argument,
             "nothing was sealed in that span: these files' seals run from {} to {}",
             to_text(oldest.value_or(previous)), to_text(previous));
    return planner.finish();
}

}  // namespace fsig::detail
