#include "fsig/log_excerpt.hpp"
#include "keys/store/outputs.hpp"
#include "log/excerpt_plan.hpp"
#include "log/finder.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "src/os/staged_file.hpp"

namespace fsig {

using namespace detail;

namespace {

using TextSink = std::function<void(std::string_view)>;

/// Returns whether the bytes were those that the seal covers.
bool copy_sealed_bytes(ContentReader& records, const Seal& seal, const ByteSink& sink) try {
    Bytes block(std::min<std::uint64_t>(seal.end - seal.start, std::size_t{128} << 10));
    ByteTally tally(seal);
    for (std::uint64_t at = seal.start; at < seal.end; at += block.size()) {
        block.resize(std::min<std::uint64_t>(block.size(), seal.end - at));
        if (records.read_at(at, block) != block.size()) return false;
        tally.add(block);
        sink(block);
    }
    return tally.finish().match == ByteTally::Match::same;
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
    rethrow_with_context(records.file().path().native(), error);
}

Extraction write_excerpt(const ExcerptPlan& plan, const TextSink& write) {
    ProgressMeter meter("writing the excerpt", plan.extraction.bytes);
    ArmorWriter out({Kind::log_excerpt, plan.version},
                    [&](ByteView text) { write(text_of(text)); });
    out.write(plan.head.encode());
    bool is_whole = false;
    for (const LogFile& file : plan.files) {
        std::optional<ContentReader> records;
        follow_seals(file, [&](const Digest& key, const Seal& seal, const SealChain& chain) {
            if (seal.period < plan.run_start) return true;
            out.write(encode_for_excerpt(seal));
            if (seal.end != seal.start && file.lacks_records)
                fail(Errc::invalid_argument, "{}: the file with its records was not given",
                     file.seals.string());
            // Passing over compressed bytes takes time too, and the caller may want to stop it.
            if (seal.end != seal.start && !records)
                records.emplace(file.open_records([&](std::uint64_t /*count*/) { meter.add(0); }));
            if (records && !copy_sealed_bytes(*records, seal, [&](ByteView bytes) {
                    out.write(bytes);
                    meter.add(bytes.size());
                })) {
                const auto [first, last] = chain.lines_of(seal);
                fail(Errc::malformed,
                     "{}: lines {} to {} are not what seal {} covers, which is dated {}; verify "
                     "the log",
                     file.records.string(), first, last, seal.period.value, to_text(seal.time));
            }
            is_whole = seal.hash(key) == plan.last_hash;
            return seal.period < plan.extraction.last;
        });
    }
    if (!is_whole)
        fail(Errc::storage, "{}: was rotated or changed while it was being read",
             plan.files.back().records.string());
    out.finish();
    return plan.extraction;
}

Extraction extract_to(const Path& output, Overwrite overwrite,
                      const std::function<Extraction(const TextSink&)>& extract) {
    // This comes first, so that nobody is told to overwrite a log.
    if (status_of(output)) check_is_no_log(output);
    check_output(output, overwrite, FileKind::log_excerpt);
    StagedStream staged(output, 0600);
    Extraction extraction = extract([&](std::string_view text) { staged.write(bytes_of(text)); });
    staged.commit(overwrite == Overwrite::yes);
    return extraction;
}

}  // namespace

Extraction extract_log(const Path& log, LineRange lines, const TextSink& write) {
    if (lines.first == 0 || lines.first > lines.last)
        fail(Errc::invalid_argument,
             "lines are counted from 1, and the first must not come after the last");
    const auto files = LogFinder({&log, 1}, LogFinder::Needed::records_and_seals).find();
    return write_excerpt(ExcerptPlan::for_lines(files.back(), lines), write);
}

Extraction extract_log(std::span<const Path> files, Time since, Time until, const TextSink& write) {
    if (since > until) fail(Errc::invalid_argument, "the span ends before it begins");
    auto found = LogFinder(files, LogFinder::Needed::records_and_seals).find();
    if (std::ranges::any_of(found, &LogFile::has_seals))
        std::erase_if(found, [](const LogFile& file) { return !file.has_seals(); });
    return write_excerpt(ExcerptPlan::for_span(found, since, until), write);
}

Extraction extract_log(const Path& log, LineRange lines, const Path& output, Overwrite overwrite) {
    return extract_to(output, overwrite,
                      [&](const TextSink& write) { return extract_log(log, lines, write); });
}

Extraction extract_log(std::span<const Path> files, Time since, Time until, const Path& output,
                       Overwrite overwrite) {
    return extract_to(output, overwrite, [&](const TextSink& write) {
        return extract_log(files, since, until, write);
    });
}

}  // namespace fsig
