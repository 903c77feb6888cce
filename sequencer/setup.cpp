#include "fsig/setup.hpp"

#include "sequencer/chunks.hpp"
#include "sequencer/fold.hpp"
#include "sequencer/no_trapdoor.hpp"
#include "sequencer/parameters.hpp"
#include "sequencer/search.hpp"
#include "src/access.hpp"
#include "src/arith/safe_primes.hpp"
#include "src/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

struct Setup {
    const SetupOptions& options;
    unsigned levels;
    const Checkpoint* checkpoint;  // may be null
    PrimeHash hash;

    [[nodiscard]] Parameters with_trapdoor() const {
        const ScrubOnExit scrub;
        std::optional<Checkpoint> second;
        if (options.double_check && checkpoint != nullptr)
            second.emplace(*options.checkpoint / "second", hash.prime_bits(), levels, hash);
        Fold fold = new_fold();
        search_into(fold, checkpoint, "hashing periods to primes");
        const Domain domain = make_domain(options.profile, levels, fold.modulus().value(), hash);
        Numbers g = fold.random_generator();
        const Numbers blocks = fold.blocks(g[0]);
        if (options.double_check) {
            const Numbers again = search_again(fold, second ? &*second : nullptr, g[0]);
            if (!std::ranges::equal(blocks.views(), again.views(), equal))
                fail(Errc::unsound,
                     "the two folds disagree, so one has gone wrong; run the setup again");
        }
        return finish(domain, std::move(g), blocks, Origin::own_modulus);
    }

    [[nodiscard]] Parameters on_modulus(const PublicInteger& n) const {
        const Domain domain = make_domain(options.profile, levels, limbs_of(n), hash);
        Numbers g = hashed_generator(inside(domain));
        const Numbers blocks =
            blocks_without_trapdoor(inside(domain), g[0], checkpoint, options.progress);
        return finish(domain, std::move(g), blocks, Origin::given_modulus);
    }

private:
    [[nodiscard]] Fold new_fold() const {
        const std::size_t bits = options.profile.modulus_bits / 2;
        const Numbers factors = random_safe_primes(2, bits, options.progress);
        return {factors[0], factors[1], bits, levels};
    }

    void search_into(Fold& fold, const Checkpoint* folder, std::string_view stage) const {
        search_all(hash, levels, folder, options.searcher, options.progress, stage,
                   [&](unsigned level, const Numbers& primes) { fold.absorb(level, primes); });
    }

    /// The blocks of a second search and fold. `own` is its checkpoint, or null.
    [[nodiscard]] Numbers search_again(const Fold& first, const Checkpoint* own, LimbView g) const {
        Fold second = first.afresh();
        search_into(second, own, "checking every prime");
        const auto level = first.first_difference(second);
        if (!level) return second.blocks(g);
        for (std::uint64_t at = indices_for(*level - 1) + 1;
             own != nullptr && at <= indices_for(levels); at += chunk_at(at).count) {
            if (own->load(chunk_at(at)) == checkpoint->load(chunk_at(at))) continue;
            own->discard(chunk_at(at));
            checkpoint->discard(chunk_at(at));
        }
        fail(Errc::unsound,
             "the two searches disagree in level {}, so one has gone wrong; run the setup again{}",
             *level, own != nullptr ? ", which redoes just the chunks that differed" : "");
    }

    static Parameters finish(const Domain& domain, Numbers g, const Numbers& blocks,
                             Origin origin) {
        auto state = SequencerState::from_blocks(inside(domain).sequence, blocks, 1);
        return Access::around<Parameters>(
            ParametersData{domain, std::move(g), std::move(state), origin});
    }
};

PublicInteger given_modulus(const SetupOptions& options) {
    if (options.searcher.run || options.double_check) {
        fail(Errc::invalid_argument,
             "on a given modulus the search is a small part of the work, so it takes no other "
             "searcher and no second search; an audit checks the result");
    }
    PublicInteger n = integer_from_var(ByteView(*options.modulus));
    if (const std::size_t bits = bit_length_var(limbs_of(n)); bits != options.profile.modulus_bits)
        fail(Errc::invalid_argument, "the modulus has {} bits, not {}", bits,
             options.profile.modulus_bits);
    check_modulus_var(n);
    return n;
}

}  // namespace

Parameters Parameters::generate(const SetupOptions& options) {
    const Profile& profile = options.profile;
    profile.check();
    const PeriodCount periods = setup_periods(options.periods);
    const auto n = options.modulus ? std::optional(given_modulus(options)) : std::nullopt;
    if (!n && profile.modulus_bits % 2 != 0)
        fail(Errc::invalid_argument,
             "{} bits are out of range for a new modulus: use an even number",
             profile.modulus_bits);
    if (const auto weakness = profile.weakness(periods); weakness && !options.allow_weak) {
        fail(Errc::weak, "these sizes are weak: {}", *weakness);
    }
    const auto levels = static_cast<unsigned>(std::popcount(periods.value));
    std::optional<Checkpoint> checkpoint;
    std::optional<PrimeHash> hash;
    if (n) hash = hashed_prime_key(*n, levels, profile.prime_bits);
    if (options.checkpoint)
        hash = checkpoint.emplace(*options.checkpoint, profile.prime_bits, levels, hash).hash();
    const Setup setup{options, levels, checkpoint ? &*checkpoint : nullptr,
                      hash ? *hash : PrimeHash::random(profile.prime_bits)};
    return n ? setup.on_modulus(*n) : setup.with_trapdoor();
}

}  // namespace fsig
