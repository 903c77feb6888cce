#include "sequencer/chains.hpp"

#include "src/arith/powers.hpp"
#include "src/parallel.hpp"

namespace fsig::detail {

std::uint64_t advance_chains(const DomainData& domain, std::span<Chain> chains) {
    std::vector<Chain*> open;
    std::uint64_t length = 256;
    for (Chain& chain : chains) {
        if (chain.left.empty()) continue;
        open.push_back(&chain);
        length = std::min(length, chain.left.size());
    }
    if (open.empty()) return 0;

    std::vector<PublicInteger> exponents(open.size(), 1);
    parallel_for(open.size(), [&](std::size_t i) {
        std::vector<std::uint64_t> indices;
        open[i]->left.take_lowest(length, indices);
        for (const PublicInteger& prime : domain.sequence->exponents(indices))
            exponents[i] *= prime;
    });
    std::vector<LimbSpan> results;
    std::vector<Factor> factors;
    for (std::size_t i = 0; i < open.size(); ++i) {
        results.push_back(open[i]->value);
        factors.push_back({open[i]->value, limbs_of(exponents[i])});
    }
    products_of_powers(domain.modulus(), results, factors);
    return length;
}

}  // namespace fsig::detail
