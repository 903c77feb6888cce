#include "fsig/setup.hpp"
#include "sequencer/chains.hpp"
#include "sequencer/no_trapdoor.hpp"
#include "sequencer/parameters.hpp"
#include "src/access.hpp"
#include "src/parallel.hpp"

namespace fsig {

using namespace detail;

namespace {

/// Level i's w, raised to that level's own primes, must give g to all of them. A changed w, and a
/// wrong prime in that level's product, both leave it the one level that gives something else.
void check_agreement(std::span<const Chain> levels) {
    std::vector<LimbView> results;
    for (const Chain& level : levels) {
        if (level.left.empty()) results.emplace_back(level.value);
    }
    // It takes three to tell which is the odd one.
    if (results.size() < std::min<std::size_t>(3, levels.size())) return;
    const auto company = [&](LimbView result) {
        return std::ranges::count_if(results, [&](LimbView other) { return equal(result, other); });
    };
    const LimbView common = *std::ranges::max_element(results, {}, company);
    for (unsigned i = 1; i <= results.size(); ++i) {
        if (equal(results[i - 1], common)) continue;
        if (company(common) == 1)
            fail(Errc::unsound, "levels 1 and {} disagree, and no two of the first {} agree", i,
                 results.size());
        fail(Errc::unsound,
             "level {} is wrong: its values were changed, or the setup took a wrong prime for one "
             "of periods {} to {}",
             i, indices_for(i - 1), indices_for(i) - 1);
    }
}

}  // namespace

// If all the levels agree and the top one follows from g, then each w is the root that it should
// be, unless a prime divides the group's order. Only a holder of the factors could use that.
void audit(const Parameters& parameters, const Progress& progress) {
    const ParametersData& data = inside(parameters);
    const DomainData& domain = inside(data.domain);
    const PublicInteger n = integer_from_var(domain.modulus().value());
    check_modulus_var(n);
    const PublicInteger g = integer_from_var(data.g[0]);
    if (gcd(g * g - 1, n) != 1) fail(Errc::unsound, "g gives a factor of the modulus away");
    if (mpz_jacobi(g.get_mpz_t(), n.get_mpz_t()) != 1) fail(Errc::unsound, "g is not a square");

    const unsigned levels = domain.sequence->levels;
    if (data.origin == Origin::given_modulus &&
        (!std::ranges::equal(domain.hash.key(),
                             hashed_prime_key(n, levels, domain.hash.prime_bits()).key()) ||
         !equal(data.g[0], hashed_generator(domain)[0])))
        fail(Errc::unsound,
             "they claim a given modulus, but K and g are not those that follow from it");

    Numbers w = data.state.blocks();
    Numbers top = domain.modulus().residues(1, Secrecy::open);
    assign_var(top[0], g);
    std::vector<Chain> chains;
    for (unsigned i = 1; i <= levels; ++i) chains.push_back({w[i - 1], level_block(i)});
    chains.push_back({top[0], {1, indices_for(levels - 1)}});

    ProgressMeter meter(progress, "auditing", level_block(levels).size());
    while (const std::uint64_t length = advance_chains(domain, chains)) {
        check_agreement(std::span(chains).first(levels));
        meter.add(length);
    }
    if (!equal(top[0], data.state.blocks()[levels - 1]))
        fail(Errc::unsound, "the levels agree with each other, but do not follow from g");
}

}  // namespace fsig
