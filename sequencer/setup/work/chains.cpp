#include "sequencer/setup/work/chains.hpp"

#include "src/arith/powers.hpp"
#include "src/os/parallel.hpp"

namespace fsig::detail {

Stride take_stride(const DomainData& domain, std::span<Chain> chains) {
    Stride stride{.length = 256, .chains = {}, .exponents = {}};
    for (std::size_t i = 0; i < chains.size(); ++i) {
        if (chains[i].left.empty()) continue;
        stride.chains.push_back(i);
        stride.length = std::min(stride.length, chains[i].left.size());
    }
    if (stride.chains.empty()) return {};

    stride.exponents.resize(stride.chains.size(), 1);
    parallel_for(stride.chains.size(), [&](std::size_t i) {
        std::vector<std::uint64_t> indices;
        chains[stride.chains[i]].left.take_lowest(stride.length, indices);
        for (const PublicInteger& prime : domain.inputs->exponents(indices))
            stride.exponents[i] *= prime;
    });
    return stride;
}

std::uint64_t advance_chains(const DomainData& domain, std::span<Chain> chains) {
    const Stride stride = take_stride(domain, chains);
    std::vector<LimbSpan> results;
    std::vector<Factor> factors;
    for (std::size_t i = 0; i < stride.chains.size(); ++i) {
        results.push_back(chains[stride.chains[i]].value);
        factors.push_back({results.back(), limbs_of(stride.exponents[i])});
    }
    products_of_powers(domain.modulus(), results, factors, Secrecy::open);
    return stride.length;
}

}  // namespace fsig::detail
