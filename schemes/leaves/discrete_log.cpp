#include "schemes/leaves/discrete_log.hpp"

#include <openssl/dsa.h>

#include <algorithm>

#include "schemes/base/residues.hpp"
#include "src/arith/powers.hpp"
#include "src/encoding/codec.hpp"
#include "src/hash/hash.hpp"
#include "src/secret/declassify.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t scalar_bytes = DiscreteLogLeaf::order_bits / 8;

/// The form in which OpenSSL takes a signature of either scheme.
Bytes der_of(ByteView r, ByteView s) {
    const Owned<DSA_SIG, DSA_SIG_free> pair(DSA_SIG_new());
    check_openssl(pair != nullptr, "DER");
    Bignum first = bignum_of(r);
    Bignum second = bignum_of(s);
    DSA_SIG_set0(pair.get(), first.release(), second.release());
    Bytes der(2 * scalar_bytes + 8);
    unsigned char* end = der.data();
    const int size = i2d_DSA_SIG(pair.get(), &end);
    check_openssl(size > 0, "DER");
    der.resize(static_cast<std::size_t>(size));
    return der;
}

}  // namespace

DiscreteLogLeaf::DiscreteLogLeaf(std::string name, std::size_t public_key_bytes,
                                 double keygen_seconds, const PublicInteger& q, bool low_s)
    : Leaf({std::move(name), public_key_bytes, scalar_bytes, 2 * scalar_bytes, keygen_seconds}),
      q_(q),
      // The portable back end is used because vector code does not pay at four limbs.
      order_(limbs_of(q), order_bits, Secrecy::open, portable_backend),
      low_s_(low_s) {}

void DiscreteLogLeaf::derive_scalar(LimbSpan out, std::string_view label,
                                    std::initializer_list<ByteView> inputs) const {
    derive_residues({&out, 1}, limbs_of(PublicInteger(q_ - 1)), label, inputs);
    increment(out);
}

Bytes DiscreteLogLeaf::generate(std::span<std::uint8_t> secret, ByteView seed) const {
    Numbers x = order_.residues(1, Secrecy::secret);
    derive_scalar(x[0], "fsig dl keygen v1", {seed, bytes_of(name())});
    to_big_endian(secret, x[0]);
    return power_of_generator(x[0]);
}

bool DiscreteLogLeaf::is_pair(ByteView secret, ByteView public_key) const {
    Numbers x = order_.residues(2, Secrecy::secret);  // x[1] stays zero, for the comparison
    from_big_endian(x[0], secret);
    return !declassified(equal(x[0], x[1])) && declassified(less(x[0], order_.value())) &&
           std::ranges::equal(power_of_generator(x[0]), public_key);
}

Bytes DiscreteLogLeaf::sign(ByteView secret, ByteView /*public_key*/, ByteView message,
                            ByteView randomness) const {
    const Digest digest = sha256({message});
    Numbers work = order_.residues(4, Secrecy::secret);
    const LimbSpan x = work[0];
    const LimbSpan k = work[1];
    const LimbSpan z = work[2];
    const LimbSpan sum = work[3];
    from_big_endian(x, secret);
    assign_var(z, integer_from_var(ByteView(digest)) % q_);
    const PublicInteger inverting_power = q_ - 2;

    for (std::uint32_t attempt = 0;; ++attempt) {
        derive_scalar(k, "fsig dl nonce v1",
                      {secret, randomness, bytes_of(name()), digest, Writer().u32(attempt).view()});
        // s = (z + r x) / k.
        const PublicInteger r = integer_from_var(coordinate(power_of_generator(k))) % q_;
        multiply_mod(order_, sum, limbs_of(r), x);
        add_mod(sum, sum, z, order_.value());
        product_of_powers(
            order_, sum,
            std::array{Factor{sum, exponent_one}, Factor{k, limbs_of(inverting_power)}});
        declassify(sum);  // the signature
        PublicInteger s = integer_from_var(sum);
        if (r == 0 || s == 0) continue;
        if (low_s_ && s > q_ / 2) s = q_ - s;
        return Writer()
            .bytes(public_bytes(limbs_of(r), scalar_bytes))
            .bytes(public_bytes(limbs_of(s), scalar_bytes))
            .take();
    }
}

Leaf::Check DiscreteLogLeaf::checker(ByteView public_key) const {
    return [this, key = import_key(public_key)](ByteView message, ByteView signature) {
        const ByteView s = signature.last(scalar_bytes);
        const bool good = key.verify(message, der_of(signature.first(scalar_bytes), s));
        return good && (!low_s_ || integer_from_var(s) <= q_ / 2);
    };
}

}  // namespace fsig::detail
