#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numbers>

#include "fsig/parameters.hpp"
#include "src/fail.hpp"

namespace fsig {

using detail::fail;

namespace {

struct NamedProfile {
    std::string_view name;
    Profile profile;
};

/// Longer primes are slow to find, which a stranger's key could make every verifier do.
constexpr unsigned most_short_prime_bits = 512;

constexpr Profile least_strong{2048, 113, 112};
constexpr std::array<NamedProfile, 4> profiles{{{"rsa3072", {3072, 128, 127}},
                                                {"rsa2048", least_strong},
                                                {"paper", {2048, 81, 80}},
                                                {"theorem", {2048, 1025, 1024}}}};

/// The base-2 logarithm of the largest acceptable chance that two periods share a prime. Such
/// periods have the same root, so the later period's key can forge for the earlier.
constexpr double max_lg_shared_prime_chance = -40;

double lg_shared_prime_chance(unsigned prime_bits, PeriodCount periods) {
    const double lg_primes = prime_bits - 1 - std::log2(prime_bits * std::numbers::ln2);
    return 2 * std::log2(static_cast<double>(periods.value)) - 1 - lg_primes;
}

}  // namespace

Profile Profile::named(std::string_view name) {
    for (const auto& known : profiles) {
        if (known.name == name) return known.profile;
    }
    fail(Errc::invalid_argument, "there is no profile '{}': use rsa3072, rsa2048, paper or theorem",
         name);
}

std::string_view Profile::name() const noexcept {
    for (const auto& known : profiles) {
        if (known.profile == *this) return known.name;
    }
    return "custom";
}

void Profile::check() const {
    if (modulus_bits < min_modulus_bits || modulus_bits > max_modulus_bits) {
        fail(Errc::invalid_argument, "a modulus of {} bits is out of range: use {} to {}",
             modulus_bits, min_modulus_bits, max_modulus_bits);
    }
    // A period's prime must be shorter than p' = (p - 1) / 2 and q' = (q - 1) / 2, where N = pq, so
    // that it cannot equal either. Or it is one bit longer than p and q, as in the paper's
    // theorems.
    const unsigned most = std::min(most_short_prime_bits, modulus_bits / 2 - 2);
    const bool is_theorems =
        prime_bits == modulus_bits / 2 + 1 && prime_bits <= PrimeHash::max_bits;
    if (!is_theorems && (prime_bits < PrimeHash::min_bits || prime_bits > most)) {
        fail(Errc::invalid_argument,
             "primes of {} bits are out of range: use {} to {}, or for the paper's theorems half "
             "the modulus's size plus 1, up to {}",
             prime_bits, PrimeHash::min_bits, most, PrimeHash::max_bits);
    }
    if (challenge_bits < min_challenge_bits || challenge_bits >= prime_bits) {
        fail(Errc::invalid_argument,
             "a challenge of {} bits is out of range: use {} to {}, so that it is shorter than the "
             "primes",
             challenge_bits, min_challenge_bits, prime_bits - 1);
    }
}

std::optional<std::string> Profile::weakness(PeriodCount periods) const {
    if (modulus_bits < least_strong.modulus_bits) {
        return detail::formatted("the modulus has {} bits, fewer than {}", modulus_bits,
                                 least_strong.modulus_bits);
    }
    if (prime_bits < least_strong.prime_bits) {
        return detail::formatted("the primes have {} bits, fewer than {}", prime_bits,
                                 least_strong.prime_bits);
    }
    if (challenge_bits < least_strong.challenge_bits) {
        return detail::formatted("the challenge has {} bits, fewer than {}", challenge_bits,
                                 least_strong.challenge_bits);
    }
    if (const double lg = lg_shared_prime_chance(prime_bits, periods);
        lg > max_lg_shared_prime_chance) {
        return detail::formatted("two of {} periods share a {}-bit prime with probability 2^{:.1f}",
                                 periods.value, prime_bits, lg);
    }
    return std::nullopt;
}

PeriodCount setup_periods(PeriodCount wanted) {
    if (wanted.value == 0 ||
        (wanted != max_setup_periods && wanted.value > max_setup_periods.value - 2)) {
        fail(Errc::invalid_argument, "{} periods are out of range: use 1 to 2^{} - 2", wanted.value,
             std::countr_zero(max_setup_periods.value));
    }
    const bool power_of_two = wanted.value >= 4 && std::has_single_bit(wanted.value);
    const std::uint64_t size = power_of_two ? wanted.value : std::bit_ceil(wanted.value + 2);
    return PeriodCount{size - 2};
}

}  // namespace fsig
