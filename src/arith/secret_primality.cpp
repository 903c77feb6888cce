#include "src/arith/secret_primality.hpp"

#include <gmp.h>

#include <algorithm>
#include <vector>

#include "src/arith/secret_powers.hpp"
#include "src/secret/declassify.hpp"
#include "src/secret/random.hpp"

namespace fsig::detail {
namespace {

/// For each n, which is 3 mod 4, whether base^((n - 1) / 2) = +-1 mod n. For such an n that is the
/// whole of Miller and Rabin's test, with no secret count of squarings. Without `bases`, each is 2.
PerLane<bool> strong_tests(std::span<const LimbView> numbers, std::size_t bits,
                           const PerLane<LimbView>* bases, const Backend& backend) {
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
    if (bases != nullptr) {
        secret_powers(lanes, results, *bases, exponents, bits - 1);
    } else {
        secret_powers_of_two(lanes, results, exponents, bits - 1);
    }

    const LimbSpan one = work[2 * count];
    one[0] = 1;
    PerLane<bool> passed{};
    for (std::size_t i = 0; i < count; ++i) {
        const auto is_one = static_cast<unsigned>(equal(results[i], one));
        results[i][0] ^= 1;  // turns n - 1, and no other value, into n
        const auto is_minus_one = static_cast<unsigned>(equal(results[i], moduli[i].value()));
        // Only the verdict becomes public, not whether the result was 1 or -1.
        passed[i] = declassified((is_one | is_minus_one) != 0);
    }
    return passed;
}

}  // namespace

PerLane<bool> SecretPrimality::pass_base_2(std::span<const LimbView> numbers) const {
    return strong_tests(numbers, bits_, nullptr, backend_);
}

bool SecretPrimality::passes_random_bases(LimbView n, std::size_t rounds) const {
    n = n.first(limbs_for(bits_));
    const std::vector<LimbView> copies(lanes_, n);
    // A base is a much longer random number reduced mod n, so its bias is negligible.
    Numbers random(lanes_, n.size() + 2, Secrecy::secret);
    // A composite nearly always fails at once, so the first round runs alone.
    for (std::size_t done = 0, count = 1; done < rounds;
         done += count, count = std::min(lanes_, rounds - done)) {
        fill_random(random.raw_bytes());
        PerLane<LimbView> bases{};
        for (std::size_t i = 0; i < count; ++i) {
            reduce(random[i], n);
            bases[i] = random[i].first(n.size());
        }
        const auto passed = strong_tests(std::span(copies).first(count), bits_, &bases, backend_);
        if (!std::ranges::all_of(std::span(passed).first(count), std::identity{})) return false;
    }
    return true;
}

}  // namespace fsig::detail
