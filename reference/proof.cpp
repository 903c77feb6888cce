#include "reference/proof.hpp"

#include <algorithm>

namespace paper {
namespace {

/// base^E = result.
struct PowerClaim {
    ZZ base;
    ZZ E;
    ZZ result;
};

std::vector<PowerClaim> claims_of(const PublicParameters& pp, const ZZ& g) {
    const auto product = [&](Index first, Index last) {
        ZZ E(1);
        for (Index j = first; j <= last; ++j) E *= pp.state.H(j);
        return E;
    };
    std::vector<PowerClaim> claims;
    Index first = 1;
    for (unsigned i = 1; i <= pp.state.levels; ++i) {
        first = (Index{1} << i) - 1;
        claims.push_back({pp.state.S[i].back().w[0], product(first, 2 * first), pp.Y});
    }
    claims.push_back({g, product(1, first - 1), claims.back().base});
    return claims;
}

}  // namespace

Elements ProveSetup(const PublicParameters& pp, const ZZ& g, const ZZ& l) {
    Elements Q;
    for (const PowerClaim& claim : claims_of(pp, g)) {
        const ZZ q = NTL::PowerMod(claim.base, claim.E / (2 * l), pp.N);
        Q.push_back(std::min(q, pp.N - q));
    }
    return Q;
}

bool VerifySetup(const PublicParameters& pp, const ZZ& g, const ZZ& l, const Elements& Q) {
    const ZZ& N = pp.N;
    return std::ranges::equal(claims_of(pp, g), Q, [&](const PowerClaim& claim, const ZZ& q) {
        const ZZ r = claim.E % (2 * l);
        return (1 <= q) != 0 && (q <= (N - 1) / 2) != 0 &&
               (NTL::MulMod(NTL::PowerMod(q, 2 * l, N), NTL::PowerMod(claim.base, r, N), N) ==
                claim.result) != 0;
    });
}

}  // namespace paper
