#include "formats/excerpt_format.hpp"
#include "fsig/log_excerpt.hpp"
#include "keys/store/outputs.hpp"
#include "log/chain.hpp"
#include "log/log_files.hpp"
#include "src/fail.hpp"
#include "src/os/parallel.hpp"
#include "src/os/staged_file.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Calls `use` with each seal and the chain that leads up to it, until it returns false.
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

/// The seal that closed the file before the one that `opening` opens, if it can be found.
std::optional<Seal> closing_seal_before(const LogFile& file, const Digest& key,
                                        const Seal& opening) try {
    std::optional<Seal> found;
    for_each_seal(LogFile::named(name_before(file.records, opening)),
                  [&](const Digest& /*key*/, const Seal& seal) {
                      if (seal.closes && seal.hash(key) == opening.previous) found = seal;
                      return !found;
                  });
    return found;
} catch (const Error&) {
    return std::nullopt;  // The excerpt then says that its first line's start is unproven.
}

/// Which seals an excerpt needs.
struct ExcerptPlan {
    ExcerptHead head;
    Period run_start{};
    Extraction extraction{};
    Digest last_hash{};

    ExcerptPlan(const LogFile& file, LineRange wanted) {
        ProgressMeter meter("looking for the lines", wanted.last);
        std::uint64_t lines = 0;
        std::uint64_t seal_bytes = 0;
        follow_seals(file, [&](const Digest& key, const Seal& seal, const SealChain& chain) {
            meter.add(std::min(seal.line_ends, wanted.last - chain.line_ends()));
            if (seal.end != seal.start) lines = chain.lines_of(seal).second;
            if (seal.opens) opening_ = seal;
            if (seal.end == 0) leading_bytes_ += encode_for_excerpt(seal).size();
            if (lines < wanted.first) return true;
            if (head.seal_count == 0) start_at(file, key, seal, chain);
            seal_bytes += encode_for_excerpt(seal).size();
            // A seal of no bytes is needed only as a link to a later one.
            if (seal.end != seal.start) end_at(seal, chain, seal_bytes);
            return chain.line_ends() + seal.line_ends < wanted.last;
        });
        if (lines < wanted.last)
            fail(Errc::invalid_argument, "{}: line {} is not sealed; the file has {} sealed lines",
                 file.records.string(), wanted.last, lines);
        if (head.seal_count > max_excerpt_seals || payload_bytes_ > max_excerpt_bytes)
            fail(
                Errc::too_large,
                "{}: those lines take {} seals and {} bytes, and an excerpt holds at most {} seals "
                "and {} GiB; make several",
                file.records.string(), head.seal_count, payload_bytes_, max_excerpt_seals,
                max_excerpt_bytes >> 30);
    }

private:
    void start_at(const LogFile& file, const Digest& key, const Seal& seal,
                  const SealChain& chain) {
        head = {.fingerprint = key, .before = chain.last()};
        run_start = extraction.first = seal.period;
        if (head.line_start(run_start) == LineStart::unproven) reach_back(file);
        head_bytes_ += head.encode().size();
        extraction.lines.first = chain.lines_of(seal).first;
        extraction.starts_mid_line = head.line_start(run_start) == LineStart::partial;
        extraction.start_unproven = head.line_start(run_start) == LineStart::unproven;
    }

    /// Starts the run at the file's first seal, if that shows where the file's first line starts.
    /// The seals that this adds cover no bytes.
    void reach_back(const LogFile& file) {
        ExcerptHead longer{.fingerprint = head.fingerprint};
        if (opening_.period.value != 0)
            longer.before = closing_seal_before(file, head.fingerprint, opening_);
        if (longer.line_start(opening_.period) == LineStart::unproven) return;
        head = longer;
        run_start = opening_.period;
        head_bytes_ = leading_bytes_;
    }

    void end_at(const Seal& seal, const SealChain& chain, std::uint64_t seal_bytes) {
        head.seal_count = seal.period.value - run_start.value + 1;
        last_hash = seal.hash(head.fingerprint);
        extraction.last = seal.period;
        extraction.lines.last = chain.lines_of(seal).second;
        extraction.bytes += seal.end - seal.start;
        extraction.ends_mid_line = seal.mid_line;
        payload_bytes_ = head_bytes_ + seal_bytes + extraction.bytes;
    }

    Seal opening_;
    std::uint64_t leading_bytes_ = 0;  // of the seals before the file's first byte
    std::uint64_t head_bytes_ = 0;     // of all that comes before `extraction.first`
    std::uint64_t payload_bytes_ = 0;
};

/// Returns whether the bytes were those that the seal covers.
bool copy_sealed_bytes(ContentReader& records, const Seal& seal, const ByteSink& sink) try {
    Bytes block(std::min<std::uint64_t>(seal.end - seal.start, std::size_t{128} << 10));
    ByteTally tally;
    for (std::uint64_t at = seal.start; at < seal.end; at += block.size()) {
        block.resize(std::min<std::uint64_t>(block.size(), seal.end - at));
        if (records.read_at(at, block) != block.size()) return false;
        tally.add(block);
        sink(block);
    }
    return tally.finish(seal) == ByteTally::Match::same;
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
    rethrow_with_context(records.file().path().native(), error);
}

}  // namespace

Extraction extract_log(const Path& log, LineRange lines,
                       const std::function<void(std::string_view)>& write) {
    if (lines.first == 0 || lines.first > lines.last)
        fail(Errc::invalid_argument,
             "lines are counted from 1, and the first must not come after the last");
    Patience patience;
    const LogFile file = find_log_files({&log, 1}, Needed::records_and_seals, patience).front();
    std::optional<ProgressMeter> meter;
    // Passing over compressed bytes takes time too, and the caller may want to stop it.
    ContentReader records(file.records, file.records_compression,
                          [&](std::uint64_t /*count*/) { meter.value().add(0); });
    const ExcerptPlan plan(file, lines);
    meter.emplace("writing the excerpt", plan.extraction.bytes);

    ArmorWriter out(Kind::log_excerpt, [&](ByteView text) { write(text_of(text)); });
    out.write(plan.head.encode());
    bool is_whole = false;
    follow_seals(file, [&](const Digest& key, const Seal& seal, const SealChain& chain) {
        if (seal.period < plan.run_start) return true;
        out.write(encode_for_excerpt(seal));
        if (!copy_sealed_bytes(records, seal, [&](ByteView bytes) {
                out.write(bytes);
                meter->add(bytes.size());
            })) {
            const auto [first, last] = chain.lines_of(seal);
            fail(Errc::malformed, "{}: lines {} to {} are not what seal {} covers; verify the log",
                 log.string(), first, last, seal.period.value);
        }
        is_whole = seal.hash(key) == plan.last_hash;
        return seal.period < plan.extraction.last;
    });
    if (!is_whole)
        fail(Errc::storage, "{}: was rotated or changed while it was being read", log.string());
    out.finish();
    return plan.extraction;
}

Extraction extract_log(const Path& log, LineRange lines, const Path& output, Overwrite overwrite) {
    // This comes first, so that nobody is told to overwrite a log.
    if (status_of(output)) check_is_no_log(output);
    check_output(output, overwrite, FileKind::log_excerpt);
    StagedStream staged(output, 0600);
    const Extraction extraction =
        extract_log(log, lines, [&](std::string_view text) { staged.write(bytes_of(text)); });
    staged.commit(overwrite == Overwrite::yes);
    return extraction;
}

}  // namespace fsig
