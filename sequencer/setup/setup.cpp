#include "fsig/setup.hpp"

#include "sequencer/parameters/defects.hpp"
#include "sequencer/parameters/known.hpp"
#include "sequencer/setup/fold.hpp"
#include "sequencer/setup/no_trapdoor.hpp"
#include "sequencer/setup/proof/public_prover.hpp"
#include "sequencer/setup/proof/trapdoor_prover.hpp"
#include "sequencer/setup/work/search.hpp"
#include "sequencer/setup/work/spool.hpp"
#include "src/access.hpp"
#include "src/arith/safe_primes.hpp"
#include "src/secret/scrub.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Parameters, and their proof if one was wanted.
using Outcome = std::pair<Parameters, std::optional<SetupProof>>;

struct Setup {
    const SetupOptions& options;
    bool with_proof;
    unsigned levels;
    const Checkpoint* checkpoint;  // may be null
    PrimeHash hash;

    /// Sets up on a new modulus, using its factors.
    ///
    /// A proof's challenge is derived from the finished parameters, so a proof needs a second pass
    /// over the primes. With a double check, that pass is the second search. Otherwise it reads the
    /// first search's results again, and if one of those primes is wrong, the parameters fail every
    /// audit.
    [[nodiscard]] Outcome with_trapdoor() const {
        const ScrubOnExit scrub;
        std::optional<Checkpoint> second;
        if (options.double_check && checkpoint != nullptr)
            second.emplace(*options.checkpoint / "second", hash.prime_bits(), levels, hash);
        std::optional<Spool> spool;
        if (with_proof && !options.double_check && checkpoint == nullptr) spool.emplace();

        Fold fold = new_fold();
        const TakeChunk into_fold = as_primes(hash, std::bind_front(&Fold::absorb, &fold));
        search(checkpoint, "hashing periods to primes",
               [&](IndexRange chunk, const Attempts& attempts) {
                   into_fold(chunk, attempts);
                   if (spool) spool->keep(chunk, attempts);
               });
        Numbers g = fold.random_generator();
        const Numbers blocks = fold.blocks(g[0]);
        const Parameters parameters =
            finish(make_domain(options.profile, levels, fold.modulus().value(), hash), std::move(g),
                   blocks, Origin::own_modulus);
        if (!with_proof) {
            if (options.double_check) double_check(fold, second, parameters, {});
            return {parameters, std::nullopt};
        }

        const Claims claims(parameters);
        TrapdoorProver prover(claims, fold.products());
        const Absorb into_prover = std::bind_front(&TrapdoorProver::absorb, &prover);
        constexpr std::string_view stage = "making the proof";
        if (options.double_check) {
            double_check(fold, second, parameters, into_prover);
        } else if (spool && spool->whole()) {
            spool->replay(stage, as_primes(hash, into_prover));
        } else {
            search(checkpoint, stage, as_primes(hash, into_prover));
        }
        return {parameters, prover.proof()};
    }

    [[nodiscard]] Outcome on_modulus(const PublicInteger& n) const {
        const Domain domain = make_domain(options.profile, levels, limbs_of(n), hash);
        Numbers g = hashed_generator(inside(domain));
        SmoothOrderTest(inside(domain).modulus(), g[0]).finish();
        const Numbers blocks = blocks_without_trapdoor(inside(domain), g[0], checkpoint);
        const Parameters parameters = finish(domain, std::move(g), blocks, Origin::given_modulus);
        if (!with_proof) return {parameters, std::nullopt};

        const Claims claims(parameters);
        return {parameters, claims.checked_proof(prove_without_trapdoor(claims, checkpoint))};
    }

private:
    [[nodiscard]] Fold new_fold() const {
        const std::size_t bits = options.profile.modulus_bits / 2;
        const Numbers factors = random_safe_primes(2, bits, scoped_progress());
        return {factors[0], factors[1], bits, levels,
                with_proof ? Fold::Check::yes : Fold::Check::no};
    }

    void search(const Checkpoint* folder, std::string_view stage, const TakeChunk& take) const {
        search_all(hash, levels, folder, options.searcher, stage, take);
    }

    /// Repeats the search and the fold, and compares the results with `first`. `own` is the second
    /// search's setup checkpoint. If `also` is not empty, it receives the second search's primes
    /// too.
    void double_check(const Fold& first, const std::optional<Checkpoint>& own,
                      const Parameters& parameters, const Absorb& also) const {
        Fold second = first.afresh();
        search(own ? &*own : nullptr, "checking every prime",
               as_primes(hash, [&](unsigned level, const Numbers& primes) {
                   second.absorb(level, primes);
                   if (also) also(level, primes);
               }));
        if (const auto level = first.first_difference(second)) {
            if (own) discard_differences(*own, *level);
            fail(Errc::unsound,
                 "the two searches for primes disagree in level {}, so one has gone wrong; run the "
                 "setup again{}",
                 *level, own ? ", which redoes just the chunks that differed" : "");
        }
        const Numbers blocks = blocks_of(inside(parameters).state);
        const Numbers again = second.blocks(inside(parameters).g[0]);
        if (!std::ranges::equal(blocks.views(), again.views(), equal))
            fail(Errc::unsound,
                 "computing the parameters twice from the same primes gave different results, so "
                 "one computation has gone wrong; run the setup again");
    }

    void discard_differences(const Checkpoint& second, unsigned from_level) const {
        for (std::uint64_t at = indices_for(from_level - 1) + 1; at <= indices_for(levels);
             at += chunk_at(at).count) {
            if (second.load(chunk_at(at)) == checkpoint->load(chunk_at(at))) continue;
            second.discard(chunk_at(at));
            checkpoint->discard(chunk_at(at));
        }
    }

    static Parameters finish(const Domain& domain, Numbers g, const Numbers& blocks,
                             Origin origin) {
        auto state = seq_setup_from_blocks(inside(domain).inputs, blocks, 1);
        return Access::wrap<Parameters>(
            ParametersData{domain, std::move(g), std::move(state), origin});
    }
};

PublicInteger given_modulus(const SetupOptions& options) {
    if (options.searcher.run || options.double_check) {
        fail(Errc::invalid_argument,
             "a setup on a given modulus takes no other searcher and no double check, since the "
             "search for primes is a small part of its work; run an audit to check the result");
    }
    PublicInteger n = integer_from_var(ByteView(*options.modulus));
    if (const std::size_t bits = bit_length_var(limbs_of(n)); bits != options.profile.modulus_bits)
        fail(Errc::invalid_argument, "the modulus has {} bits, but the profile asks for {}", bits,
             options.profile.modulus_bits);
    check_modulus_var(n);
    return n;
}

Outcome run_setup(const SetupOptions& options, bool with_proof) {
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
    const Setup setup{options, with_proof, levels, checkpoint ? &*checkpoint : nullptr,
                      hash ? *hash : PrimeHash::random(profile.prime_bits)};
    Outcome made = n ? setup.on_modulus(*n) : setup.with_trapdoor();
    note_as_right(made.first, options.remember);
    return made;
}

}  // namespace

void check_modulus(ByteView modulus) {
    check_modulus_var(integer_from_var(modulus));
}

Parameters Parameters::generate(const SetupOptions& options) {
    return run_setup(options, false).first;
}

ProvenParameters generate_with_proof(const SetupOptions& options) {
    auto [parameters, proof] = run_setup(options, true);
    return {std::move(parameters), std::move(*proof)};
}

}  // namespace fsig
