#include "log/matching.hpp"

#include <endian.h>
#include <bit>
#include "fsig/error.hpp"
#include "log/segment.hpp"

namespace fsig::detail {
namespace {

using Hashes = std::multimap<Digest, Wanted*>;

/// Runs `action`, and ignores damage.
void despite_damage(const std::function<void()>& action) try { action(); } catch (const Flaw&) {
    return;
} catch (const Error& error) {
    if (error.code() != Errc::malformed) throw;
}

/// How many of the file's first bytes are as the seals say.
std::uint64_t matching_bytes(const LogFile& pair) {
    std::uint64_t matching = 0;
    despite_damage([&] {
        ProgressMeter meter("pairing the files", 0);
        Segment segment(pair, true, meter);
        for_each_seal(pair, [&](const Digest& /*key*/, const Seal& seal) {
            if (seal.start != matching) return false;
            const ByteTally::Result result = segment.compare_with(seal);
            matching += result.matching_bytes;
            return result.match == ByteTally::Match::same;
        });
    });
    return matching;
}

Digest hash_of_range(const LogFile& file, std::uint64_t start, std::uint64_t end) {
    Sha256 hash;
    despite_damage([&] {
        ContentReader reader = file.open_records();
        Bytes block(std::min<std::uint64_t>(end - start, 64 << 10));
        while (const std::size_t count = reader.read_at(
                   start,
                   std::span(block).first(std::min<std::uint64_t>(block.size(), end - start)))) {
            hash.update(ByteView(block).first(count));
            start += count;
        }
    });
    return hash.finish();
}

bool is_whole_match(const Wanted& wanted, const Loose& loose) {
    return static_cast<std::uint32_t>(wanted.size) == loose.size &&
           matching_bytes(wanted.with(loose.file)) == wanted.size;
}

/// Several files begin alike, as when each starts with a banner, so this looks at their ends
/// and then reads on. Of files that are wholly alike, it goes by when they were written.
Hashes::iterator best_of(std::span<const std::pair<Hashes::iterator, Hashes::iterator>> ranges,
                         const Loose& loose) {
    std::map<std::pair<std::uint64_t, std::uint64_t>, Digest> hashes;
    std::multimap<int, Hashes::iterator> by_promise;
    for (const auto& [first, end] : ranges) {
        for (auto each = first; each != end; ++each) {
            const Seal& last = each->second->last_with_bytes;
            const auto [known, is_new] = hashes.try_emplace({last.start, last.end});
            if (is_new) known->second = hash_of_range(loose.file, last.start, last.end);
            const bool is_in_time = each->second->closed >= Time(Duration(loose.modified.first));
            const int promise = known->second != last.data ? 2 : is_in_time ? 0 : 1;
            if (promise == 0 && is_whole_match(*each->second, loose)) return each;
            by_promise.emplace(promise, each);
        }
    }
    auto best = by_promise.begin()->second;
    std::uint64_t most = 0;
    for (const auto& [promise, each] : by_promise) {
        if (promise == 1 && is_whole_match(*each->second, loose)) return each;
        const std::uint64_t matching = matching_bytes(each->second->with(loose.file));
        if (matching > most) std::tie(best, most) = std::pair(each, matching);
    }
    return best;
}

}  // namespace

Wanted::Wanted(LogFile seals, bool given) : file(std::move(seals)), is_given(given) {
    despite_damage([&] {
        for_each_seal(
            file,
            [&](const Digest& /*key*/, const Seal& seal) {
                if (seal.opens) first = seal.period;
                if (size == 0)
                    start = seal.prefixes.empty() ? Seal::Prefix{seal.end, seal.data}
                                                  : seal.prefixes[0];
                if (seal.end != seal.start)
                    last_with_bytes = {.period = seal.period,
                                       .start = seal.start,
                                       .end = seal.end,
                                       .data = seal.data};
                closed = seal.closes ? seal.time : max_time;
                size = seal.end;
                in_doubt = seal.in_doubt;
                may_have_tail = seal.in_doubt && seal.recovered;
                return true;
            },
            AtDamage::fail_at_the_end);
    });
}

Loose::Loose(LogFile records) : file(std::move(records)) {
    ContentReader reader = file.open_records();
    const struct stat status = reader.file().status();
    modified = {status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    size = static_cast<std::uint32_t>(status.st_size);
    std::array<std::uint8_t, 4> bytes{};
    if (reader.is_compressed() && status.st_size >= 4 &&
        reader.file().read_at(reader.file().size() - 4, bytes) == 4)
        size = le32toh(std::bit_cast<std::uint32_t>(bytes));
    despite_damage([&] { is_empty = reader.read_at(0, bytes) == 0; });
}

Wanted* Beginnings::take_best_for(const Loose& loose) {
    std::vector<std::pair<Hashes::iterator, Hashes::iterator>> ranges;
    despite_damage([&] {
        ContentReader reader = loose.file.open_records();
        ProgressMeter meter("pairing the files", 0);
        Bytes block(all_.empty() ? 0 : std::min<std::uint64_t>(all_.rbegin()->first, 64 << 10));
        ByteView rest;
        Sha256 hash;
        std::uint64_t at = 0;
        for (auto& [length, hashes] : all_) {
            while (at < length) {
                if (rest.empty()) rest = ByteView(block).first(reader.read_at(at, block));
                if (rest.empty()) return;
                const ByteView part = rest.first(std::min<std::uint64_t>(rest.size(), length - at));
                hash.update(part);
                rest = rest.subspan(part.size());
                at += part.size();
                if (rest.empty()) meter.add(0);
            }
            const auto range = hashes.equal_range(Sha256(hash).finish());
            if (range.first != range.second) ranges.push_back(range);
        }
    });
    if (ranges.empty()) return nullptr;
    const auto best = ranges.size() == 1 && std::next(ranges[0].first) == ranges[0].second
                          ? ranges[0].first
                          : best_of(ranges, loose);
    Wanted* const wanted = best->second;
    Hashes& hashes = all_[wanted->start.end];
    hashes.erase(best);
    if (hashes.empty()) all_.erase(wanted->start.end);
    return wanted;
}

}  // namespace fsig::detail
