#include "bench/baselines/contest.hpp"
#include "src/arith/secret_powers.hpp"

namespace bench {
namespace {

using namespace fsig::detail;

/// Eight powers with secret exponents, all as long as the modulus.
struct LongPowers {
    static constexpr std::size_t count = 8;

    explicit LongPowers(const fsig::Parameters& parameters)
        : bits(parameters.domain().profile().modulus_bits), n(limbs_for(bits)) {
        from_big_endian(n, parameters.domain().modulus());
        for (Numbers* numbers : {&bases, &exponents}) {
            for (const LimbSpan number : numbers->spans()) {
                for (Limb& limb : number) limb = (state = state * 6364136223846793005 + 1);
                keep_low_bits(number, bits - 1);
            }
        }
    }

    [[nodiscard]] Numbers ours() const {
        Numbers results(count, n.size(), Secrecy::open);
        secret_powers({n, bits, Secrecy::open}, results.spans(), bases.views(), exponents.views(),
                      bits);
        return results;
    }

    unsigned bits;
    std::vector<Limb> n;
    Limb state = 1;
    Numbers bases{count, n.size(), Secrecy::open};
    Numbers exponents{count, n.size(), Secrecy::open};
};

}  // namespace

Contest crypto_mb_contest(const std::string& peer_library, const fsig::Parameters& parameters) {
    using Inputs = const Limb* const*;
    const auto buffer_size =
        reinterpret_cast<int (*)(int)>(peer_function(peer_library, "mbx_exp_BufferSize"));
    const auto exp_mb8 = reinterpret_cast<std::uint32_t (*)(Limb* const*, Inputs, Inputs, int,
                                                            Inputs, int, std::uint8_t*, int)>(
        peer_function(peer_library, "mbx_exp_mb8"));
    const auto work = std::make_shared<const LongPowers>(parameters);
    const auto bits = static_cast<int>(work->bits);
    const auto theirs = [=, buffer = std::make_shared<fsig::Bytes>(buffer_size(bits))] {
        Numbers results(LongPowers::count, work->n.size(), Secrecy::open);
        PerLane<Limb*> out{};
        std::array<PerLane<const Limb*>, 3> in{};
        for (std::size_t i = 0; i < LongPowers::count; ++i) {
            out[i] = results[i].data();
            in[0][i] = work->bases[i].data();
            in[1][i] = work->exponents[i].data();
            in[2][i] = work->n.data();
        }
        if (exp_mb8(out.data(), in[0].data(), in[1].data(), bits, in[2].data(), bits,
                    buffer->data(), static_cast<int>(buffer->size())) != 0)
            throw fsig::Error(fsig::Errc::unsupported, "crypto_mb does not run on this CPU");
        return results;
    };
    const auto checked = [=] {
        require(std::ranges::equal(theirs().views(), work->ours().views(), equal));
        return Entrant{theirs, LongPowers::count};
    };
    return {"a long power, in full lanes", "crypto_mb", 1 / 1.35, checked, [=] {
                return Entrant{[=] { static_cast<void>(work->ours()); }, LongPowers::count};
            }};
}

}  // namespace bench
