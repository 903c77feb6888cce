#include "schemes/hw/batches.hpp"

#include <algorithm>

#include "sequencer/primes/prime_search.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

void for_each_portion(std::size_t count, const std::function<void(std::size_t, std::size_t)>& run) {
    // A batch too short to give every thread a portion is run whole. The exponentiation code then
    // spreads it over the threads.
    constexpr std::size_t portion = 4 * max_lanes;
    if (count == 0) return;
    if (count < 2 * portion * threads_at_hand()) return run(0, count);
    parallel_for((count + portion - 1) / portion, [&](std::size_t number) {
        run(number * portion, std::min(portion, count - number * portion));
    });
}

std::vector<bool> HwVerifier::verify(std::span<const Claim> claims) const {
    std::vector<std::uint8_t> answers(claims.size());
    for_each_portion(claims.size(), [&](std::size_t first, std::size_t size) {
        verify_portion(claims.subspan(first, size), std::span(answers).subspan(first, size));
    });
    return {answers.begin(), answers.end()};
}

void HwVerifier::verify_portion(std::span<const Claim> claims,
                                std::span<std::uint8_t> answers) const {
    std::vector<std::uint64_t> indices;
    for (const Claim& claim : claims) indices.push_back(claim.period.value + 1);
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    const Numbers primes = inside(scheme_.domain().hash).primes_var(indices);

    const Modulus& modulus = scheme_.modulus();
    auto [sigma1, sigma2] = scheme_.blank_signatures(claims.size());
    std::vector<Parsed> parsed;
    std::vector<std::size_t> places;
    for (std::size_t i = 0; i < claims.size(); ++i) {
        const auto& [period, message, signature] = claims[i];
        from_big_endian(sigma1[i], signature.first(modulus.bytes()));
        from_big_endian(sigma2[i], signature.subspan(modulus.bytes()));
        if (bit_length_var(sigma1[i]) == 0 || !less(sigma1[i], modulus.value()) ||
            bit_length_var(sigma2[i]) > scheme_.sigma2_bits()) {
            continue;
        }
        const auto at = std::ranges::lower_bound(indices, period.value + 1) - indices.begin();
        parsed.push_back(
            {period, message, sigma1[i], sigma2[i], primes[static_cast<std::size_t>(at)]});
        places.push_back(i);
    }
    const std::vector<bool> good = check(parsed);
    for (std::size_t j = 0; j < places.size(); ++j) answers[places[j]] = good[j] ? 1 : 0;
}

}  // namespace fsig::detail
