#include "sequencer/primes/prime_search.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <optional>

#include "src/arith/bpsw.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

/// Candidates are made and sieved this many at a time.
constexpr std::uint32_t run_length = 16;
/// Indices are searched this many at a time: enough to fill the lanes, and few enough to stay in
/// the cache.
constexpr std::size_t indices_at_once = 1024;

/// The search for a batch of indices. Every round tests the next sieved candidates of all the
/// unfinished indices together, so that the back end's lanes stay full.
class Batch {
public:
    Batch(unsigned bits, const SmallFactors& sieve, Candidates& candidates,
          std::span<CandidateId> results)
        : limbs_(limbs_for(bits)),
          sieve_(sieve),
          candidates_(candidates),
          bpsw_(bits),
          results_(results),
          scans_(results.size()),
          runs_(results.size() * run_length * limbs_) {}

    void run() {
        std::vector<std::size_t> open(results_.size());
        std::iota(open.begin(), open.end(), 0);
        while (!open.empty()) {
            find_base_2_passes(open);
            // Now the Lucas test. A number that has passed the base-2 test almost never fails it.
            numbers_.resize(open.size() * limbs_);
            std::vector<CandidateId> ids;
            for (const std::size_t i : open) ids.push_back(results_[i]);
            candidates_.generate(ids, 1, numbers_);
            const auto passed = bpsw_.lucas_var(numbers_);
            std::vector<std::size_t> reopened;
            for (std::size_t j = 0; j < open.size(); ++j) {
                if (passed[j] != 0) continue;
                reopened.push_back(open[j]);
                scans_[open[j]] = {.next_run = ids[j].attempt + 1};
            }
            open = std::move(reopened);
        }
    }

private:
    /// Where one index stands. Its latest run of candidates ends before attempt `next_run`.
    struct Scan {
        std::uint32_t next_run = 0;
        // a bit for each untested candidate of that run that passed the sieve
        std::uint32_t untested = 0;
    };

    void find_base_2_passes(std::vector<std::size_t> open) {
        std::vector<std::uint32_t> attempts;
        while (!open.empty()) {
            // When few indices are left, spare lanes test their later candidates speculatively.
            const std::size_t each = std::max<std::size_t>(1, bpsw_.batch() / open.size());
            attempts.resize(open.size() * each);
            numbers_.resize(attempts.size() * limbs_);
            for (std::size_t j = 0; j < attempts.size(); ++j) {
                attempts[j] = take_sieved(open[j / each], &numbers_[j * limbs_]);
            }
            const auto passed = bpsw_.strong_base_2_var(numbers_);
            std::size_t still_open = 0;
            for (std::size_t j = 0; j < open.size(); ++j) {
                std::size_t first = j * each;
                while (first < (j + 1) * each && passed[first] == 0) ++first;
                if (first < (j + 1) * each) {
                    results_[open[j]].attempt = attempts[first];
                } else {
                    open[still_open++] = open[j];
                }
            }
            open.resize(still_open);
        }
    }

    /// Copies out the next candidate of index `i` with no small factor, and returns its attempt.
    std::uint32_t take_sieved(std::size_t i, Limb* out) {
        Scan& scan = scans_[i];
        const LimbSpan run = LimbSpan(runs_).subspan(i * run_length * limbs_, run_length * limbs_);
        while (scan.untested == 0) {
            if (scan.next_run >= max_attempts) {
                fail(Errc::internal, "no prime was found for index {}", results_[i].index);
            }
            const CandidateId start{results_[i].index, scan.next_run};
            candidates_.generate({&start, 1}, run_length, run);
            scan.next_run += run_length;
            scan.untested = sieve_.survivors_var(run);
        }
        const auto place = static_cast<std::uint32_t>(std::countr_zero(scan.untested));
        scan.untested &= scan.untested - 1;
        std::copy_n(&run[place * limbs_], limbs_, out);
        return scan.next_run - run_length + place;
    }

    std::size_t limbs_;
    const SmallFactors& sieve_;
    Candidates& candidates_;
    Bpsw bpsw_;
    std::span<CandidateId> results_;
    std::vector<Scan> scans_;
    std::vector<Limb> runs_;
    std::vector<Limb> numbers_;
};

/// Setting AES up costs a tenth as much as the search for one index, so each thread keeps the
/// generator that it used last.
Candidates& candidates_for(unsigned bits, const Bytes& key) {
    thread_local std::pair<unsigned, Bytes> last;
    thread_local std::optional<AesCandidates> candidates;
    if (!candidates || last.first != bits || last.second != key) {
        candidates.reset();
        last = {bits, key};
        candidates.emplace(bits, key);
    }
    return *candidates;
}

}  // namespace

PrimeSearch::PrimeSearch(unsigned bits, ByteView key)
    : bits_(bits),
      key_(key.begin(), key.end()),
      sieve_(bits <= max_tested_bits ? &SmallFactors::for_size(bits) : nullptr) {}

std::vector<CandidateId> PrimeSearch::find_var(std::span<const std::uint64_t> indices,
                                               Candidates& candidates) const {
    std::vector<CandidateId> ids;
    ids.reserve(indices.size());
    if (sieve_ == nullptr) {
        for (const std::uint64_t index : indices) ids.push_back(find_with_gmp_var(index));
        return ids;
    }
    for (const std::uint64_t index : indices) ids.push_back({index, 0});
    for (std::size_t first = 0; first < ids.size(); first += indices_at_once) {
        const std::size_t count = std::min(indices_at_once, ids.size() - first);
        Batch(bits_, *sieve_, candidates, std::span(ids).subspan(first, count)).run();
    }
    return ids;
}

std::vector<CandidateId> PrimeSearch::find_var(std::span<const std::uint64_t> indices) const {
    Candidates& candidates = candidates_for(bits_, key_);
    return find_var(indices, candidates);
}

CandidateId PrimeSearch::find_with_gmp_var(std::uint64_t index) const {
    // Up to 24 rounds, GMP runs its own Baillie-PSW and nothing more.
    constexpr int rounds = 24;
    Candidates& candidates = candidates_for(bits_, key_);
    for (CandidateId id{index, 0}; id.attempt < max_attempts; ++id.attempt) {
        const PublicInteger value = integer_from_var(values({&id, 1}, candidates)[0]);
        if (mpz_probab_prime_p(value.get_mpz_t(), rounds) != 0) return id;
    }
    fail(Errc::internal, "no prime was found for index {}", index);
}

Numbers PrimeSearch::values(std::span<const CandidateId> ids, Candidates& candidates) const {
    Numbers numbers(ids.size(), limbs_for(bits_), Secrecy::open);
    for (std::size_t first = 0; first < ids.size(); first += indices_at_once) {
        const std::size_t count = std::min(indices_at_once, ids.size() - first);
        candidates.generate(ids.subspan(first, count), 1,
                            {numbers[first].data(), count * numbers.width()});
    }
    return numbers;
}

Numbers PrimeSearch::values(std::span<const CandidateId> ids) const {
    Candidates& candidates = candidates_for(bits_, key_);
    return values(ids, candidates);
}

Numbers PrimeSearch::primes_var(std::span<const std::uint64_t> indices) const {
    Candidates& candidates = candidates_for(bits_, key_);
    return values(find_var(indices, candidates), candidates);
}

PublicInteger PrimeSearch::prime_var(std::uint64_t index) const {
    return integer_from_var(primes_var({&index, 1})[0]);
}

}  // namespace fsig::detail
