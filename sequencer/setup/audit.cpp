#include "fsig/proof.hpp"
#include "sequencer/parameters/defects.hpp"
#include "sequencer/parameters/known.hpp"
#include "sequencer/setup/no_trapdoor.hpp"
#include "sequencer/setup/proof/public_prover.hpp"
#include "sequencer/setup/work/chains.hpp"
#include "sequencer/setup/work/search.hpp"
#include "src/access.hpp"
#include "src/os/parallel.hpp"

// Every audit checks the claims of proof/claims.hpp. If all the levels agree and the top one
// follows from g, then each w is the root that it should be, unless a prime divides the group's
// order. Only someone who knows the factors of N could exploit that case.
namespace fsig {

using namespace detail;

namespace {

/// The checks that take a moment, whatever T is.
void check_public_values(const ParametersData& data) {
    const DomainData& domain = inside(data.domain);
    const PublicInteger n = integer_from_var(domain.modulus().value());
    check_modulus_var(n);
    check_squares_var(data);
    const PublicInteger g = integer_from_var(data.g[0]);
    if (gcd(g * g - 1, n) != 1)
        fail(Errc::unsound, "the generator g gives a factor of the modulus away");
    if (mpz_jacobi(g.get_mpz_t(), n.get_mpz_t()) != 1)
        fail(Errc::unsound, "the generator g is not a square mod N");
    const PublicInteger y = integer_from_var(data.y()[0]);
    if (gcd(y * y - 1, n) != 1)
        fail(Errc::unsound, "the parameters' value Y gives a factor of the modulus away");

    if (data.origin == Origin::given_modulus &&
        (!std::ranges::equal(
             domain.hash.key(),
             hashed_prime_key(n, domain.inputs->levels, domain.hash.prime_bits()).key()) ||
         !equal(data.g[0], hashed_generator(domain)[0])))
        fail(Errc::unsound,
             "the parameters claim a given modulus, but their hash key K and "
             "generator g are not the ones derived from that modulus");
}

SmoothOrderTest smooth_order_test(const ParametersData& data) {
    return {inside(data.domain).modulus(), data.g[0]};
}

/// Level i's w, raised to that level's own primes, must equal g raised to all the primes. If a
/// level's w was changed, or its product had a wrong prime, that level alone gives a different
/// result. `results` has the results of the lowest levels, in order.
void check_agreement(std::span<const LimbView> results, unsigned levels) {
    // It takes three results to tell which one is wrong.
    if (results.size() < std::min(3U, levels)) return;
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

/// Checks the claims against `powers`, which holds each claim's correctly computed base^E. Unlike a
/// proof, those values let the error say where the fault is.
void check_true_powers(const Claims& claims, const Numbers& powers) {
    const std::vector<LimbView> all = powers.views();
    check_agreement(std::span(all).first(claims.levels()), claims.levels());
    if (!claims.failures(powers).empty())
        fail(Errc::unsound, "the levels agree with each other, but do not follow from g");
}

std::unique_ptr<Checkpoint> audit_checkpoint(const std::optional<Path>& folder,
                                             const Claims& claims) {
    if (!folder) return nullptr;
    const PrimeHash& hash = claims.domain().hash;
    return std::make_unique<Checkpoint>(*folder, hash.prime_bits(), claims.levels(), hash,
                                        Checkpoint::Purpose::audit);
}

}  // namespace

void full_audit(const Parameters& parameters) {
    check_public_values(inside(parameters));
    smooth_order_test(inside(parameters)).finish();

    const Claims claims(parameters);
    Numbers powers = claims.domain().modulus().residues(claims.count(), Secrecy::open);
    std::vector<Chain> chains;
    for (std::size_t claim = 0; claim < claims.count(); ++claim) {
        std::ranges::copy(claims.base(claim), powers[claim].begin());
        chains.push_back({powers[claim], claims.indices(claim)});
    }
    ProgressMeter meter("auditing", level_block(claims.levels()).size());
    while (const std::uint64_t length = advance_chains(claims.domain(), chains)) {
        // The low levels finish first, so a fault in one of them ends the audit early.
        std::vector<LimbView> finished;
        for (const Chain& level : std::span(chains).first(claims.levels())) {
            if (level.left.empty()) finished.emplace_back(level.value);
        }
        check_agreement(finished, claims.levels());
        meter.add(length);
    }
    check_true_powers(claims, powers);
    note_as_right(parameters);
}

SetupProof prove(const Parameters& parameters, const std::optional<Path>& checkpoint) {
    check_public_values(inside(parameters));
    const Claims claims(parameters);
    const auto folder = audit_checkpoint(checkpoint, claims);
    smooth_order_test(inside(parameters)).finish();
    const Divisions made = prove_without_trapdoor(claims, folder.get());
    check_true_powers(claims, claims.powers(made));
    SetupProof proof = claims.checked_proof(made);
    note_as_right(parameters);
    return proof;
}

void audit_with_proof(const Parameters& parameters, const SetupProof& proof,
                      const AuditOptions& options) {
    const Claims claims(parameters);
    if (proof.fingerprint != claims.fingerprint()) {
        fail(Errc::invalid_argument, "the proof is for other parameters, whose fingerprint is {}",
             to_hex(proof.fingerprint));
    }
    check_public_values(inside(parameters));
    Numbers quotients = claims.quotients_in(proof);

    const PrimeHash& hash = claims.domain().hash;
    SmoothOrderTest smooth_order = smooth_order_test(inside(parameters));
    Remainders remainders(claims);
    search_all(hash, claims.levels(), audit_checkpoint(options.checkpoint, claims).get(),
               options.searcher, "hashing periods to primes",
               as_primes(hash, [&](unsigned level, const Numbers& primes) {
                   remainders.absorb(level, primes);
                   smooth_order.step_if_free();
               }));
    smooth_order.finish();

    const auto failures =
        claims.failures(claims.powers({std::move(quotients), remainders.of_claims()}));
    if (failures.empty()) return note_as_right(parameters);
    fail(Errc::unsound,
         "the proof fails for {}, so the parameters or the proof are wrong; a full audit tells "
         "which of the two is at fault",
         failures[0] < claims.levels() ? formatted("level {}", failures[0] + 1) : "g");
}

}  // namespace fsig
