#include "src/arith/safe_primes.hpp"

#include <gmp.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <vector>

#include "src/arith/safe_prime_sieve.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/parallel.hpp"
#include "src/random.hpp"

namespace fsig::detail {
namespace {

/// A composite survives this many random bases with probability under 2^-128, whatever it is.
constexpr std::size_t confirming_rounds = 64;
constexpr std::size_t drawn_at_once = 128;

/// The bound past which a prime removes too few candidates to earn its place in the sieve.
std::uint32_t sieve_bound(std::size_t bits) {
    return static_cast<std::uint32_t>(std::min<std::size_t>(bits * bits / 32, 1 << 18));
}

/// For each n, which is 3 mod 4, whether base^((n - 1) / 2) = +-1 mod n. For such an n that is the
/// whole of Miller and Rabin's test, with no secret count of squarings.
PerLane<bool> strong_tests(std::span<const LimbView> numbers, std::size_t bits,
                           const PerLane<LimbView>& bases, const Backend& backend) {
    const std::size_t count = numbers.size();
    const std::size_t limbs = limbs_for(bits);
    std::vector<Modulus> moduli;
    moduli.reserve(count);
    PerLane<const Modulus*> pointers{};
    Numbers work(2 * count + 1, limbs, Secrecy::secret);
    PerLane<LimbView> exponents{};
    PerLane<LimbSpan> results{};
    for (std::size_t i = 0; i < count; ++i) {
        pointers[i] = &moduli.emplace_back(numbers[i], bits, Secrecy::secret, backend);
        mpn_rshift(work[i].data(), numbers[i].data(), static_cast<mp_size_t>(limbs), 1);
        exponents[i] = work[i];
        results[i] = work[count + i];
    }
    Lanes lanes{std::span(pointers).first(count)};
    secret_powers(lanes, results, bases, exponents, bits - 1);

    const LimbSpan one = work[2 * count];
    one[0] = 1;
    PerLane<bool> passed{};
    for (std::size_t i = 0; i < count; ++i) {
        const auto is_one = static_cast<unsigned>(equal(results[i], one));
        results[i][0] ^= 1;  // takes n - 1, and nothing else, to n
        const auto is_minus_one = static_cast<unsigned>(equal(results[i], moduli[i].value()));
        passed[i] = (is_one | is_minus_one) != 0;
    }
    return passed;
}

/// One thread's share of the search.
class Searcher {
public:
    Searcher(std::size_t bits, const SafePrimeSieve& sieve)
        : bits_(bits),
          sieve_(sieve),
          lanes_(arithmetic_for(bits, backend_).wide->lanes),
          drawn_(drawn_at_once, limbs_for(bits), Secrecy::secret),
          candidates_(lanes_, limbs_for(bits), Secrecy::secret) {}

    /// Tests a candidate in each lane, and gives those that are safe primes.
    std::vector<LimbView> try_some() {
        static constexpr std::array<Limb, 1> two{2};
        PerLane<LimbView> bases{};
        bases.fill(two);
        for (const LimbSpan candidate : candidates_.spans()) draw_sieved(candidate);
        const PerLane<bool> passed = strong_tests(candidates_.views(), bits_, bases, backend_);

        // By Pocklington, p is prime if q is, given that 2^(p - 1) = 1 and 3 does not divide p.
        std::vector<LimbView> found;
        for (std::size_t i = 0; i < lanes_; ++i) {
            if (passed[i] && half_is_prime(candidates_[i])) found.emplace_back(candidates_[i]);
        }
        return found;
    }

    [[nodiscard]] std::size_t lanes() const { return lanes_; }

private:
    void draw_sieved(LimbSpan out) {
        for (;;) {
            if (unused_ == 0) {
                fill_random(drawn_.raw_bytes());
                unused_ = drawn_.size();
            }
            const LimbSpan p = drawn_[--unused_];
            keep_low_bits(p, bits_);
            set_bit(p, bits_ - 1);
            set_bit(p, bits_ - 2);
            p[0] |= 7;
            if (sieve_.passes(p)) {
                std::ranges::copy(p, out.begin());
                return;
            }
        }
    }

    [[nodiscard]] bool half_is_prime(LimbView p) const {
        Numbers q(1, p.size(), Secrecy::secret);
        mpn_rshift(q[0].data(), p.data(), std::ssize(p), 1);
        const std::vector<LimbView> copies(lanes_, q[0]);

        // A base is a much longer random number reduced mod q, so all but uniform.
        const LimbView modulus = q[0].first(limbs_for(bits_ - 1));
        Numbers random(lanes_, modulus.size() + 2, Secrecy::secret);
        // Nearly every q that gets here fails at once, so its first round runs alone.
        for (std::size_t done = 0, count = 1; done < confirming_rounds;
             done += count, count = lanes_) {
            fill_random(random.raw_bytes());
            PerLane<LimbView> bases{};
            for (std::size_t i = 0; i < count; ++i) {
                reduce(random[i], modulus);
                bases[i] = random[i].first(modulus.size());
            }
            const auto passed =
                strong_tests(std::span(copies).first(count), bits_ - 1, bases, backend_);
            if (!std::ranges::all_of(std::span(passed).first(count), std::identity{})) return false;
        }
        return true;
    }

    const Backend& backend_ = current_backend();
    std::size_t bits_;
    const SafePrimeSieve& sieve_;
    std::size_t lanes_;
    Numbers drawn_;
    std::size_t unused_ = 0;
    Numbers candidates_;
};

}  // namespace

Numbers random_safe_primes(std::size_t count, std::size_t bits, const Progress& progress) {
    const SafePrimeSieve sieve(limbs_for(bits), sieve_bound(bits));
    Numbers primes(count, limbs_for(bits), Secrecy::secret);
    std::mutex mutex;
    std::size_t found = 0;
    std::atomic<bool> stop = count == 0;

    const auto keep = [&](LimbView prime) {
        const std::lock_guard lock(mutex);
        for (std::size_t i = 0; i < found; ++i) {
            if (equal(primes[i], prime)) return;
        }
        if (found < count) std::ranges::copy(prime, primes[found++].begin());
        if (found == count) stop = true;
    };

    ProgressMeter meter(progress, "finding safe primes", 0);
    parallel_for(threads_at_hand(), [&](std::size_t) {
        try {
            Searcher searcher(bits, sieve);
            while (!stop) {
                for (const LimbView prime : searcher.try_some()) keep(prime);
                meter.add(searcher.lanes());
            }
        } catch (...) {
            stop = true;
            throw;
        }
    });
    return primes;
}

}  // namespace fsig::detail
