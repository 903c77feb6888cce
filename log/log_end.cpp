#include "log/log_end.hpp"

#include "log/chain.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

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
    set(report.unsealed_bytes != 0   ? LogStatus::unsealed_tail
        : report.recovery_count != 0 ? LogStatus::recovered
                                     : LogStatus::intact);
}

}  // namespace fsig::detail
