#include "bench/compare/setups.hpp"

#include <bit>
#include <cmath>

#include "sequencer/parameters/parameters.hpp"
#include "src/access.hpp"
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

}  // namespace

std::optional<TimedSetup> timed_setup(const fsig::Profile& profile, fsig::PeriodCount periods,
                                      double most_seconds, const fsig::Progress& progress) try {
    const Stopwatch watch;
    double search_ended = 0;
    double hashing_ended = 0;
    auto parameters = fsig::Parameters::generate(
        {profile, periods, true, [&](const fsig::ProgressReport& report) {
             if (watch.seconds() > most_seconds) throw TooSlow();
             // Only the search for safe primes has no known length.
             (report.total == 0 ? search_ended : hashing_ended) = watch.seconds();
             progress(report);
         }});
    const auto count = static_cast<double>(parameters.domain().periods().value);
    return TimedSetup{std::move(parameters), watch.seconds(),
                      (hashing_ended - search_ended) / count};
} catch (const TooSlow&) {
    return std::nullopt;
}

fsig::Parameters shaped_parameters(const fsig::Profile& profile, fsig::PeriodCount periods) {
    profile.check();
    const auto levels = static_cast<unsigned>(std::popcount(fsig::setup_periods(periods).value));
    const PublicInteger n =
        random_integer(profile.modulus_bits) | PublicInteger(1) << (profile.modulus_bits - 1) | 1;
    const fsig::Domain domain =
        make_domain(profile, levels, limbs_of(n), fsig::PrimeHash::random(profile.prime_bits));
    const auto units = [&](std::size_t count) {
        Numbers numbers = inside(domain).modulus().residues(count, Secrecy::open);
        for (const LimbSpan number : numbers.spans()) {
            PublicInteger unit = 0;
            while (gcd(unit, n) != 1) unit = random_integer(profile.modulus_bits) % n;
            assign_var(number, unit);
        }
        return numbers;
    };
    return Access::wrap<fsig::Parameters>(ParametersData{
        domain, units(1), seq_setup_from_blocks(inside(domain).inputs, units(levels), 1)});
}

Subject subject_named(const std::string& name, const fsig::Profile& profile,
                      fsig::PeriodCount periods) {
    if (fsig::parameter_use(name) == fsig::ParameterUse::never)
        return {name, fsig::make_scheme(name)};
    return {name, fsig::make_scheme(name, shaped_parameters(profile, periods)), Basis::shaped};
}

std::optional<std::string> ml_dsa_problem() try {
    static_cast<void>(fsig::SecretKey::generate(fsig::make_scheme("ml-dsa-44")));
    return std::nullopt;
} catch (const fsig::Error& error) {
    if (error.code() != fsig::Errc::unsupported) throw;
    return error.what();
}

std::vector<Figure> setup_seconds(const fsig::Profile& profile, double most_seconds,
                                  const fsig::Progress& progress) {
    std::vector<Figure> figures;
    std::optional<TimedSetup> last;
    for (const unsigned exponent : hw_exponents) {
        const fsig::PeriodCount periods{std::uint64_t{1} << exponent};
        const double more =
            last
                ? last->seconds_per_period *
                      static_cast<double>(periods.value - last->parameters.domain().periods().value)
                : 0;
        if (more > most_seconds) {
            figures.push_back({last->seconds + more, Basis::extrapolated});
        } else {
            last = timed_setup(profile, periods, HUGE_VAL, progress);
            figures.push_back({last->seconds, Basis::measured});
        }
    }
    return figures;
}

}  // namespace bench
