#include <openssl/core_names.h>

#include "schemes/leaves/discrete_log.hpp"
#include "src/arith/secret_powers.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t p_bits = 2048;
constexpr std::size_t modulus_bytes = p_bits / 8;

/// All keys share one group. It comes from a hash, so that nobody chose a weak one.
struct DsaGroup {
    PublicInteger p, q, g;

    DsaGroup() {
        // 10 and 794 are the first counters that give primes. A test repeats the search.
        q = hashed("fsig dsa-2048 q v1", 10, DiscreteLogLeaf::order_bits) | 1;
        p = hashed("fsig dsa-2048 p v1", 794, p_bits) / (2 * q) * (2 * q) + 1;
        const PublicInteger cofactor = (p - 1) / q;
        mpz_powm(g.get_mpz_t(), PublicInteger(2).get_mpz_t(), cofactor.get_mpz_t(), p.get_mpz_t());
    }

    static PublicInteger hashed(std::string_view label, std::uint32_t counter, std::size_t bits) {
        Bytes bytes(bits / 8);
        shake256(bytes, {Writer().field(label).u32(counter).view()});
        bytes[0] |= 0x80;
        return integer_from_var(ByteView(bytes));
    }
};

class Dsa2048 final : public DiscreteLogLeaf {
public:
    explicit Dsa2048(const DsaGroup& group)
        : DiscreteLogLeaf("dsa-2048", modulus_bytes, 2e-4, group.q, false),
          group_(group),
          modulus_(limbs_of(group.p), p_bits, Secrecy::open) {}

private:
    [[nodiscard]] Bytes power_of_generator(LimbView exponent) const override {
        Numbers power = modulus_.residues(1, Secrecy::open);
        secret_powers(modulus_, power.spans(), std::array{limbs_of(group_.g)}, {&exponent, 1},
                      order_bits);
        declassify(power[0]);  // the public key, or what a verifier recomputes
        return public_bytes(power[0], modulus_bytes);
    }

    [[nodiscard]] ByteView coordinate(ByteView element) const override { return element; }

    [[nodiscard]] OpenSslKey import_key(ByteView public_key) const override {
        if (const PublicInteger y = integer_from_var(public_key); y <= 1 || y >= group_.p - 1) {
            fail(Errc::malformed, "the DSA public key is out of range");
        }
        constexpr auto integer = OpenSslKey::Type::integer;
        return {"DSA",
                {{OSSL_PKEY_PARAM_FFC_P, integer, public_bytes(limbs_of(group_.p), modulus_bytes)},
                 {OSSL_PKEY_PARAM_FFC_Q, integer, public_bytes(limbs_of(group_.q), order_bits / 8)},
                 {OSSL_PKEY_PARAM_FFC_G, integer, public_bytes(limbs_of(group_.g), modulus_bytes)},
                 {OSSL_PKEY_PARAM_PUB_KEY, integer, public_key}}};
    }

    const DsaGroup& group_;
    Modulus modulus_;
};

}  // namespace

SchemePtr make_dsa_2048() {
    static const DsaGroup& group = *new DsaGroup;  // outlives every static key
    return std::make_shared<const Dsa2048>(group);
}

}  // namespace fsig::detail
