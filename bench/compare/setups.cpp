#include "bench/compare/setups.hpp"

#include <bit>
#include <cmath>

#include "bench/rivals/itkis_reyzin/scheme.hpp"
#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
#include "src/os/key_work.hpp"
#include "src/secret/random.hpp"

namespace bench {

using namespace fsig::detail;

namespace {

struct TooSlow : std::exception {};

PublicInteger random_integer(std::size_t bits) {
    fsig::Bytes bytes(bytes_for(bits));
    fill_random(bytes);
    return integer_from_var(fsig::ByteView(bytes)) >> (8 * bytes.size() - bits);
}

/// A number of exactly `bits` bits with no small factor, so that any random residue is a unit.
PublicInteger shaped_modulus(unsigned bits) {
    const fsig::PrimeHash hash = fsig::PrimeHash::random(64);
    PublicInteger n = 1;
    for (std::uint64_t i = 1; bit_length_var(limbs_of(n)) + 128 < bits; ++i)
        n *= integer_from_var(fsig::ByteView(hash.prime(i)));
    PublicInteger last = (PublicInteger(3) << (bits - 2)) / n;
    mpz_nextprime(last.get_mpz_t(), last.get_mpz_t());
    return n * last;
}

Numbers random_residues(const Modulus& modulus, std::size_t count) {
    Numbers numbers = modulus.residues(count, Secrecy::open);
    for (const LimbSpan number : numbers.spans())
        assign_var(number, random_integer(modulus.bits() - 1));
    return numbers;
}

/// One run of work that is linear in the number of periods.
struct LinearRun {
    double periods;
    double seconds;
    double seconds_per_period;
    bool disturbed;

    [[nodiscard]] double seconds_added_at(unsigned exponent) const {
        return seconds_per_period * (std::exp2(exponent) - periods);
    }
    [[nodiscard]] Figure extrapolated_to(unsigned exponent) const {
        return {seconds + seconds_added_at(exponent), Basis::extrapolated, disturbed};
    }
};

LinearRun without_search(const TimedSetup& setup) {
    return {static_cast<double>(setup.parameters.domain().periods().value),
            setup.whole.seconds - setup.search_seconds, setup.seconds_per_period,
            setup.whole.disturbed()};
}

/// Calls `run(exponent)` for each of `hw_exponents` that is quick enough, and again if it was
/// disturbed. Extrapolates to the others.
std::vector<Figure> at_each_size(const std::function<LinearRun(unsigned)>& run, Basis basis,
                                 double most_seconds) {
    std::vector<Figure> figures;
    std::optional<LinearRun> last;
    for (const unsigned exponent : hw_exponents) {
        if (last && last->seconds_added_at(exponent) > most_seconds) {
            figures.push_back(last->extrapolated_to(exponent));
            continue;
        }
        last = run(exponent);
        if (last->disturbed) last = run(exponent);
        figures.push_back({last->seconds, basis, last->disturbed});
    }
    return figures;
}

SetupTimes with_search(double search_seconds, std::vector<Figure> rest) {
    for (Figure& figure : rest) figure.value += search_seconds;
    return {search_seconds, std::move(rest)};
}

}  // namespace

std::optional<TimedSetup> timed_setup(const fsig::Profile& profile, fsig::PeriodCount periods,
                                      double most_seconds) try {
    const Stopwatch watch;
    double search_ended = 0;
    double hashing_ended = 0;
    const fsig::Progress& progress = scoped_progress();
    const fsig::ProgressScope scope([&](const fsig::ProgressReport& report) {
        if (watch.seconds() > most_seconds) throw TooSlow();
        // Only the search for safe primes has no known length.
        (report.total == 0 ? search_ended : hashing_ended) = watch.seconds();
        if (progress) progress(report);
    });
    auto parameters = fsig::Parameters::generate(
        {.profile = profile, .periods = periods, .allow_weak = true, .remember = false});
    const auto count = static_cast<double>(parameters.domain().periods().value);
    return TimedSetup{std::move(parameters), watch.sample(), search_ended,
                      (hashing_ended - search_ended) / count};
} catch (const TooSlow&) {
    return std::nullopt;
}

TimedSetup small_setup(const fsig::Profile& profile) {
    const std::uint64_t periods = profile.prime_bits > max_tested_bits ? 1 << 6 : 1 << 14;
    return timed_setup(profile, fsig::PeriodCount{periods}, HUGE_VAL).value();
}

Figure setup_time(const TimedSetup& setup, fsig::PeriodCount periods) {
    const LinearRun run = without_search(setup);
    const double added =
        run.seconds_per_period * (static_cast<double>(periods.value) - run.periods);
    return {setup.whole.seconds + added, Basis::extrapolated, run.disturbed};
}

fsig::Parameters shaped_parameters(const fsig::Profile& profile, fsig::PeriodCount periods) {
    profile.check();
    const auto levels = static_cast<unsigned>(std::popcount(fsig::setup_periods(periods).value));
    const fsig::Domain domain =
        make_domain(profile, levels, limbs_of(shaped_modulus(profile.modulus_bits)),
                    fsig::PrimeHash::random(profile.prime_bits));
    const Modulus& modulus = inside(domain).modulus();
    return Access::wrap<fsig::Parameters>(ParametersData{
        domain, random_residues(modulus, 1),
        seq_setup_from_blocks(inside(domain).inputs, random_residues(modulus, levels), 1)});
}

Subject subject_named(const std::string& name, const fsig::Profile& profile,
                      fsig::PeriodCount periods) {
    if (fsig::parameter_use(name) == fsig::ParameterUse::never)
        return {name, fsig::make_scheme(name)};
    return {name, fsig::make_scheme(name, shaped_parameters(profile, periods)), Basis::shaped};
}

Subject shaped_itkis_reyzin(const fsig::Profile& profile, unsigned depth) {
    const auto stand_in = [n = shaped_modulus(profile.modulus_bits)](
                              const fsig::Profile& sizes, unsigned levels, auto&&... /*unused*/) {
        Modulus modulus(limbs_of(n), sizes.modulus_bits, Secrecy::open);
        Numbers exponents = random_residues(modulus, levels);
        return rivals::itkis_reyzin::Trapdoor{std::move(modulus), std::move(exponents)};
    };
    const fsig::SchemePtr scheme = rivals::itkis_reyzin::make_scheme(depth, profile, stand_in);
    // This finds each level's first primes, as the slow steps would have.
    fsig::SecretKey::generate(scheme).update();
    return {scheme->name(), scheme, Basis::shaped};
}

std::optional<std::string> ml_dsa_problem() try {
    static_cast<void>(fsig::SecretKey::generate(fsig::make_scheme("ml-dsa-44")));
    return std::nullopt;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsupported) throw;
    return error.what();
}

SetupTimes setup_times(const fsig::Profile& profile, double most_seconds) {
    // With such primes, even the smallest of the sizes takes minutes.
    if (profile.prime_bits > max_tested_bits) return setup_times(small_setup(profile));
    double search_seconds = 0;
    double searches = 0;
    std::vector<Figure> rest = at_each_size(
        [&](unsigned exponent) {
            const fsig::PeriodCount periods{std::uint64_t{1} << exponent};
            const TimedSetup setup = timed_setup(profile, periods, HUGE_VAL).value();
            search_seconds += setup.search_seconds;
            ++searches;
            return without_search(setup);
        },
        Basis::measured, most_seconds);
    return with_search(search_seconds / searches, std::move(rest));
}

SetupTimes setup_times(const TimedSetup& setup) {
    std::vector<Figure> rest;
    for (const unsigned exponent : hw_exponents)
        rest.push_back(without_search(setup).extrapolated_to(exponent));
    return with_search(setup.search_seconds, std::move(rest));
}

std::vector<Figure> itkis_reyzin_trapdoor_times(const fsig::Profile& profile,
                                                const SetupTimes& setups, double most_seconds) {
    // The fold costs the same whether or not this is a prime.
    const std::size_t bits = profile.modulus_bits / 2;
    const PublicInteger p = random_integer(bits) | PublicInteger(3) << (bits - 2) | 3;
    const auto fold_once = [&](unsigned exponent) {
        Fold fold(limbs_of(p), limbs_of(p), bits, exponent - 1);
        const Stopwatch watch;
        rivals::itkis_reyzin::fold_exponents(fold, exponent - 1, profile.challenge_bits,
                                             scoped_progress());
        const double seconds_per_period = watch.seconds() / std::exp2(exponent);
        static_cast<void>(fold.block_exponents());
        const Sample whole = watch.sample();
        return LinearRun{std::exp2(exponent), whole.seconds, seconds_per_period, whole.disturbed()};
    };
    return with_search(setups.search_seconds, at_each_size(fold_once, Basis::shaped, most_seconds))
        .whole;
}

}  // namespace bench
