#include "formats/armor_reader.hpp"
#include "formats/excerpt_format.hpp"
#include "fsig/log_excerpt.hpp"
#include "log/chain.hpp"
#include "log/record_splitter.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Verifies the seals and the bytes of an excerpt, and copies them to `keep` as it goes. Only bytes
/// that a genuine seal announces are copied, so a stranger's file can't fill the disk.
LogReport verify_payload(ExcerptReader& reader, unsigned version, const TrustedKey& trusted,
                         const ByteSink& keep, const Clock& clock) {
    LogReport report;
    SealChain chain;
    CompleteSpan complete;
    unsigned version_needed = 1;
    const auto check_and_add = [&](const Seal& seal, bool is_in_run) {
        const Bytes statement = seal.statement(trusted.key.fingerprint());
        if (!trusted.key.raw_verifier().verify(seal.period, statement, seal.raw))
            throw Flaw(
                formatted("the seal that claims period {} does not verify", seal.period.value));
        chain.check_next(seal);
        chain.add(seal, sha256({statement}));
        complete.add(seal, is_in_run);
        version_needed = std::max(version_needed,
                                  excerpt_version_for(seal, report.covered || report.past_cutoff));
    };
    const ExcerptHead& head = reader.head();
    if (head.before) check_and_add(*head.before, false);
    keep(head.encode());
    while (const auto seal = reader.next_seal()) {
        check_and_add(*seal, true);
        keep(encode_for_excerpt(*seal));
        ByteTally tally(*seal);
        reader.read_bytes([&](ByteView bytes) {
            tally.add(bytes);
            keep(bytes);
        });
        if (tally.finish().match != ByteTally::Match::same)
            throw Flaw(formatted("its records are not what seal {} covers", seal->period.value));
        add_to_report(report, trusted, *seal, chain.last_hash());
    }

    if (version != version_needed)
        fail(Errc::malformed,
             "the excerpt is labelled as version {}, and its seals call for version {}", version,
             version_needed);

    // The end of a line that starts before the excerpt is not a whole record.
    auto& first_span = report.covered ? report.covered : report.past_cutoff;
    if (head.line_start(first_span.value().first) != LineStart::whole && first_span->records != 0)
        --first_span->records;
    if (!judge_cutoff(report) && !judge_clock(report, chain.last().value(), clock))
        report.status = report.recovery_count != 0 ? LogStatus::recovered : LogStatus::intact;
    report.complete = complete.span();
    return report;
}

/// Returns the report on the excerpt that `text` gives.
LogReport verify_text(ByteSource text, const Verifier& verifier, const VerifyOptions& trust,
                      const ByteSink& keep) {
    ArmorReader armor(std::move(text), max_excerpt_text_bytes);
    const unsigned version = armor.next_block(Kind::log_excerpt).value().version;
    // An accident in the post is no forgery, so a bad checksum is reported before any other fault.
    bool armor_failed = false;
    const auto payload = [&](std::span<std::uint8_t> out) {
        armor_failed = true;
        const std::size_t count = armor.read(out);
        armor_failed = false;
        return count;
    };
    LogReport report;
    try {
        ExcerptReader reader(payload);
        report = verify_payload(reader, version, key_named(reader.head().fingerprint, verifier),
                                keep, trust.clock);
    } catch (const Flaw& flaw) {
        armor.finish();
        return {.status = flaw.status, .problem = flaw.what()};
    } catch (const Error& error) {
        if (!armor_failed && error.code() != Errc::storage) armor.finish();
        throw;
    }
    armor.finish();
    judge_keyring(report, verifier);
    if (!report.good()) report.complete.reset();
    return report;
}

}  // namespace

struct LogExcerpt::State {
    File payload;
    LogReport report;
};

LogExcerpt LogExcerpt::verify(const Path& path, const Keyring& keys, const VerifyOptions& trust) {
    const Verifier verifier = verifier_for_log(keys, trust);
    File text = File::for_reading(path);
    File payload = File::temporary();
    ProgressMeter meter("verifying the excerpt", text.size());
    const auto read = [&](std::span<std::uint8_t> out) {
        const std::size_t count = text.read_full(out);
        meter.add(count);
        return count;
    };
    std::uint64_t kept = 0;
    const auto keep = [&](ByteView bytes) {
        payload.write_at(kept, bytes);
        kept += bytes.size();
    };
    try {
        LogReport report = verify_text(read, verifier, trust, keep);
        return LogExcerpt(
            std::make_shared<const State>(State{std::move(payload), std::move(report)}));
    } catch (const Error& error) {
        if (error.code() == Errc::storage) throw;  // which names its file already
        rethrow_with_context(text.path().native(), error);
    }
}

const LogExcerpt::State& LogExcerpt::state() const {
    if (!state_) fail(Errc::invalid_argument, "this excerpt has been moved from");
    return *state_;
}

const LogReport& LogExcerpt::report() const {
    return state().report;
}

void LogExcerpt::for_each_record(const std::function<void(const LogRecord&)>& use) const {
    if (!good())
        fail(Errc::invalid_argument, "the excerpt's records are not to be trusted: {}",
             report().problem);
    std::uint64_t offset = 0;
    ExcerptReader reader([&](std::span<std::uint8_t> out) {
        const std::size_t count = state().payload.read_at(offset, out);
        offset += count;
        return count;
    });
    RecordSplitter splitter(reader.head().line_start(report().covered.value().first), use);
    while (const auto seal = reader.next_seal())
        reader.read_bytes([&](ByteView bytes) { splitter.add(*seal, bytes); });
    splitter.finish();
}

}  // namespace fsig
