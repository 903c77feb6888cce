#include "log/chain.hpp"

#include <algorithm>
#include <set>

#include "src/fail.hpp"
#include "src/messages.hpp"

namespace fsig::detail {
namespace {

bool may_seal(const KeyRules* rules) {
    return rules == nullptr || std::ranges::binary_search(rules->namespaces, "");
}

/// Whether some bytes could be as the seal describes them.
bool is_possible(const Seal& seal) {
    if (seal.opens && seal.start != 0) return false;
    const std::uint64_t size = seal.end - seal.start;
    if (size == 0) return seal.data == sha256({}) && (!seal.mid_line || seal.end != 0);
    return seal.mid_line ? seal.line_ends < size : seal.line_ends != 0;
}

/// Why the log should be longer, if the key's own revocations show that. A key that signs in period
/// n has made seals 0 to n − 1, unless a thief has moved it on. Periods from the cutoff on are not
/// trusted, so they prove nothing.
std::optional<std::string> shortfall_by_revocation(const TrustedKey& trusted, const Seal& last,
                                                   const VerifyOptions& trust) {
    const Digest& key = trusted.key.fingerprint();
    Period reached{0};
    for (const Revocation& revocation : trust.revocations) {
        if (revocation.fingerprint == key && revocation.signer.fingerprint() == key)
            reached = std::max(reached, revocation.period);
    }
    const Period expected = std::min(reached, trusted.cutoff.value_or(reached));
    if (expected.value <= last.period.value + 1) return std::nullopt;
    return formatted(
        "it ends at period {}, but its key revoked itself in period {}, and should have left seals "
        "up to period {}: seals are missing, or a thief moved the key on",
        last.period.value, reached.value, expected.value - 1);
}

std::optional<std::string> shortfall_by_checkpoint(const Seal& last,
                                                   const LogVerifyOptions& options) {
    Period reached = options.start ? options.start->period : Period{0};
    for (const LogCheckpoint& checkpoint : options.checkpoints)
        reached = std::max(reached, checkpoint.period);
    if (reached <= last.period) return std::nullopt;
    return formatted("it ends at period {}, and a log checkpoint shows that it reached {}",
                     last.period.value, reached.value);
}

}  // namespace

Verifier verifier_for_log(const Keyring& keys, const VerifyOptions& trust) {
    std::set<std::string_view> members;
    for (const auto& [name, key] : keys.keys()) {
        const KeyRules* const rules = keys.rules_of(key.fingerprint());
        if (rules == nullptr || may_seal(rules))
            members.insert(rules != nullptr ? rules->member : name);
    }
    if (members.size() > 1)
        throw MendableError(Errc::invalid_argument, MendableError::Remedy::choose_signer,
                            "the keyring has several members, and any of them could replace the "
                            "whole log, so choose only one");
    return Verifier(keys, trust);
}

const TrustedKey& key_named(const Digest& named, const Verifier& verifier) {
    if (const TrustedKey* found = verifier.find(named)) {
        if (may_seal(verifier.keyring().rules_of(named))) return *found;
        throw Flaw(
            LogStatus::other_key,
            formatted(
                R"(it is sealed by {}, which the keyring's policy does not let seal a log; that takes "" among its namespaces)",
                found->name));
    }
    throw Flaw(LogStatus::other_key,
               formatted("it is sealed by another key, {}, which is not trusted{}", to_hex(named),
                         verifier.predecessor_of(named)
                             ? "; a recovery key named that key as the successor"
                             : ""));
}

std::uint64_t count_line_ends(ByteView bytes) {
    // A count that fits a byte lets the compiler take a whole vector at a time.
    constexpr std::size_t block = 192;
    std::uint64_t count = 0;
    for (; bytes.size() >= block; bytes = bytes.subspan(block)) {
        std::uint8_t some = 0;
        for (const std::uint8_t byte : bytes.first<block>())
            some = static_cast<std::uint8_t>(some + (byte == '\n' ? 1 : 0));
        count += some;
    }
    return count + static_cast<std::uint64_t>(std::ranges::count(bytes, '\n'));
}

void ByteTally::add(ByteView bytes) {
    while (!bytes.empty() && result_.match == Match::same) {
        const bool has_prefix = next_prefix_ < seal_.prefixes.size();
        const std::uint64_t to_prefix =
            has_prefix ? seal_.prefixes[next_prefix_].end - seal_.start - result_.bytes
                       : bytes.size();
        const ByteView part = bytes.first(std::min<std::uint64_t>(bytes.size(), to_prefix));
        bytes = bytes.subspan(part.size());
        hash_.update(part);
        result_.bytes += part.size();
        result_.line_ends += count_line_ends(part);
        mid_line_ = part.back() != '\n';
        if (!has_prefix || part.size() < to_prefix) continue;
        if (Sha256(hash_).finish() != seal_.prefixes[next_prefix_++].data) {
            result_.match = Match::other_bytes;
            return;
        }
        result_.matching_bytes = result_.bytes;
        result_.matching_line_ends = result_.line_ends;
    }
}

ByteTally::Result ByteTally::finish() {
    if (result_.match != Match::same) return result_;
    if (result_.bytes < seal_.end - seal_.start) {
        result_.match = Match::too_few;
    } else if (hash_.finish() != seal_.data) {
        result_.match = Match::other_bytes;
    } else if (result_.line_ends != seal_.line_ends || mid_line_ != seal_.mid_line) {
        result_.match = Match::other_lines;
    } else {
        result_.matching_bytes = result_.bytes;
        result_.matching_line_ends = result_.line_ends;
    }
    return result_;
}

void SealChain::check_next(const Seal& seal) const {
    const std::uint64_t period = seal.period.value;
    if (period == 0 && (seal.previous != Digest{} || !seal.opens))
        throw Flaw("seal 0 claims to come after another seal");
    if (!is_possible(seal))
        throw Flaw(formatted("what seal {} says of its bytes cannot be true", period));
    if (!last_) return;
    if (period != last_->period.value + 1)
        throw Flaw(formatted("seal {} follows seal {}: seals are missing or out of order", period,
                             last_->period.value));
    if (seal.previous != last_hash_)
        throw Flaw(formatted(
            "seal {} was made after another seal than the one before it in this log", period));
    // A closing seal need not be followed by an opening one, since a rotation can fail.
    if (seal.opens ? !last_->closes : seal.start != last_->end)
        throw Flaw(formatted("seal {} is not in its place in the files", period));
    if (!seal.opens && seal.start == seal.end && seal.mid_line != last_->mid_line)
        throw Flaw(formatted("seal {} covers no bytes, and yet it starts or ends a line", period));
}

void SealChain::add(const Seal& seal, const Digest& hash) {
    line_ends_ = (seal.opens ? 0 : line_ends_) + seal.line_ends;
    last_ = seal;
    last_hash_ = hash;
}

std::pair<std::uint64_t, std::uint64_t> SealChain::lines_of(const Seal& seal) const {
    const std::uint64_t before = seal.opens ? 0 : line_ends_;
    return {before + 1,
            before + std::max<std::uint64_t>(1, seal.line_ends + (seal.mid_line ? 1 : 0))};
}

bool add_to_report(LogReport& report, const TrustedKey& trusted, const Seal& seal,
                   const Digest& hash) {
    const bool is_covered = !trusted.cutoff || seal.period < *trusted.cutoff;
    auto& span = is_covered ? report.covered : report.past_cutoff;
    if (!span) span = {seal.period, seal.period, seal.time, seal.time};
    span->last = seal.period;
    span->last_time = seal.time;
    span->records += seal.line_ends;
    span->bytes += seal.end - seal.start;
    if (is_covered) report.last_good = {trusted.key.fingerprint(), seal.period, hash};
    if (seal.recovered) ++report.recovery_count;
    return is_covered;
}

bool follows_a_clock_step(const Seal& seal, const std::optional<Seal>& last) {
    return last && (seal.clock_stepped || seal.time < last->time);
}

void CompleteSpan::add(const Seal& seal, bool is_in_run) {
    if (!last_ && (seal.period.value != 0 || (!is_in_run && seal.end != 0)))
        span_.after = seal.time;
    is_unknown_ |= follows_a_clock_step(seal, last_) || (seal.in_doubt && seal.recovered);
    span_.before = seal.time;
    last_ = Seal{.time = seal.time};
}

bool judge_cutoff(LogReport& report) {
    if (!report.past_cutoff) return false;
    report.status = LogStatus::after_cutoff;
    report.problem = formatted("seals from period {} on are not before the cutoff",
                               report.past_cutoff->first.value);
    return true;
}

bool judge_clock(LogReport& report, const Seal& last, const Clock& clock) {
    if (last.time <= now(clock) + max_clock_skew) return false;
    report.status = LogStatus::from_future;
    report.problem = "its last seal is from the future, " + to_text(last.time);
    return true;
}

void judge_keyring(LogReport& report, const Verifier& verifier) {
    const auto staleness = report.status > LogStatus::stale ? verifier.staleness() : std::nullopt;
    if (!staleness) return;
    report.status = LogStatus::stale;
    report.problem = *staleness;
}

void judge_end(LogReport& report, const TrustedKey& trusted, const Seal& last,
               const LogVerifyOptions& options, Time began) {
    const auto set = [&](LogStatus status, std::string problem = {}) {
        report.status = status;
        report.problem = std::move(problem);
    };
    report.continues = last.closes;
    if (judge_cutoff(report)) return;
    if (const auto shortfall = shortfall_by_checkpoint(last, options))
        return set(LogStatus::cut_short, *shortfall);
    if (const auto shortfall = shortfall_by_revocation(trusted, last, options.trust)) {
        if (!options.allow_truncated) return set(LogStatus::cut_short, *shortfall);
        report.warnings.push_back(*shortfall);
    } else if (trusted.cutoff && trusted.cutoff->value > last.period.value + 1) {
        report.warnings.push_back(
            formatted("it ends at period {}, and the cutoff is period {}: if the key got that "
                      "far, seals are missing",
                      last.period.value, trusted.cutoff->value));
    }
    if (judge_clock(report, last, options.trust.clock)) return;
    if (const Duration age = began - last.time; options.max_age && age > *options.max_age)
        return set(LogStatus::stale,
                   formatted("its last seal is {} old: it has been cut, or its writer has stopped",
                             to_text(age)));
    if (report.loss_count != 0) return set(LogStatus::lines_lost, report.losses[0].text());
    set(report.unsealed_bytes != 0   ? LogStatus::unsealed_tail
        : report.recovery_count != 0 ? LogStatus::recovered
                                     : LogStatus::intact);
}

}  // namespace fsig::detail
