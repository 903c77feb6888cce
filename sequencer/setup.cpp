#include <algorithm>
#include <bit>
#include <numeric>

#include "fsig/runtime.hpp"
#include "sequencer/fold.hpp"
#include "sequencer/parameters.hpp"
#include "sequencer/prime_search.hpp"
#include "src/arith/safe_primes.hpp"
#include "src/parallel.hpp"
#include "src/random.hpp"
#include "src/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

constexpr unsigned chunk_bits = 12;

/// A run of indices within one level's block. Block i is the indices t for which t + 1 has i + 1
/// bits, so a short block is one chunk and a long one splits evenly.
struct Chunk {
    unsigned level;
    std::uint64_t first;
    std::size_t count;

    static std::size_t total(unsigned levels) {
        if (levels < chunk_bits) return levels;
        return chunk_bits - 2 + (std::size_t{2} << (levels - chunk_bits));
    }

    static Chunk numbered(std::size_t number) {
        const std::uint64_t start = number + 1 < chunk_bits
                                        ? std::uint64_t{2} << number
                                        : (number + 2 - chunk_bits) << chunk_bits;
        return {static_cast<unsigned>(std::bit_width(start)) - 1, start - 1,
                std::min(start, std::uint64_t{1} << chunk_bits)};
    }
};

/// The public half of setup: which candidate is each index's prime. One answer is checked against
/// GMP, which catches a back end that is broken but not a single wrong result.
std::vector<CandidateId> search_var(const PrimeSearch& search, const Chunk& chunk) {
    std::vector<std::uint64_t> indices(chunk.count);
    std::iota(indices.begin(), indices.end(), chunk.first);
    std::vector<CandidateId> found = search.find_var(indices);

    const CandidateId sample = found[random_below(static_cast<std::uint32_t>(found.size()))];
    if (search.find_with_gmp_var(sample.index).attempt != sample.attempt) {
        fail(Errc::internal, "the {} back end found the wrong prime for index {}", backend(),
             sample.index);
    }
    return found;
}

Fold fold_with_new_modulus(const Profile& profile, unsigned levels, const Progress& progress) {
    const std::size_t bits = profile.modulus_bits / 2;
    const Numbers factors = random_safe_primes(2, bits, progress);
    return {factors[0], factors[1], bits, levels};
}

}  // namespace

Parameters Parameters::generate(const SetupOptions& options) {
    const Profile& profile = options.profile;
    profile.check();
    const PeriodCount periods = setup_periods(options.periods);
    if (const auto weakness = profile.weakness(periods); weakness && !options.allow_weak) {
        fail(Errc::weak, "these sizes are weak: {}", *weakness);
    }
    const auto levels = static_cast<unsigned>(std::popcount(periods.value));
    const PrimeHash hash = PrimeHash::random(profile.prime_bits);

    const ScrubOnExit scrub;
    Fold fold = fold_with_new_modulus(profile, levels, options.progress);
    ProgressMeter meter(options.progress, "hashing periods to primes", periods.value);
    parallel_for(Chunk::total(levels), [&](std::size_t number) {
        const Chunk chunk = Chunk::numbered(number);
        fold.absorb(chunk.level, hash.search().values(search_var(hash.search(), chunk)));
        meter.add(chunk.count);
    });
    meter.add(0);

    const Domain domain = make_domain(profile, levels, fold.modulus().value(), hash);
    Numbers g = fold.random_generator();
    auto state = SequencerState::from_blocks(domain.data().sequence, fold.blocks(g[0]), 1);
    return Parameters(std::make_shared<const ParametersData>(
        ParametersData{domain, std::move(g), std::move(state)}));
}

}  // namespace fsig
