#include <openssl/core_names.h>
#include <openssl/ec.h>
#include <openssl/obj_mac.h>

#include "schemes/leaves/discrete_log.hpp"

namespace fsig::detail {
namespace {

constexpr std::size_t compressed_point_bytes = 33;

using Curve = Owned<EC_GROUP, EC_GROUP_free>;

PublicInteger order_of(const Curve& group) {
    Bytes bytes(DiscreteLogLeaf::order_bits / 8);
    check_openssl(group && BN_bn2binpad(EC_GROUP_get0_order(group.get()), bytes.data(),
                                        static_cast<int>(bytes.size())) > 0,
                  "P-256");
    return integer_from_var(ByteView(bytes));
}

class EcdsaP256 final : public DiscreteLogLeaf {
public:
    explicit EcdsaP256(Curve group)
        : DiscreteLogLeaf("ecdsa-p256", compressed_point_bytes, 2e-5, order_of(group), true),
          group_(std::move(group)) {}

private:
    /// The one place where OpenSSL holds a secret of ours: in memory that it wipes but may not
    /// lock.
    [[nodiscard]] Bytes power_of_generator(LimbView exponent) const override {
        // BN_bin2bn skips leading zeros, so it gets a leading one, which is then masked off.
        SecretBuffer bytes(1 + order_bits / 8);
        bytes.span()[0] = 1;
        to_big_endian(bytes.span().subspan(1), exponent);
        const Bignum scalar(BN_secure_new());
        const Owned<BN_CTX, BN_CTX_free> context(BN_CTX_secure_new());
        const Owned<EC_POINT, EC_POINT_clear_free> point(EC_POINT_new(group_.get()));
        check_openssl(scalar && context && point, "P-256");
        BN_set_flags(scalar.get(), BN_FLG_CONSTTIME);

        Bytes encoding(compressed_point_bytes);
        check_openssl(
            BN_bin2bn(bytes.data(), static_cast<int>(bytes.size()), scalar.get()) != nullptr &&
                BN_mask_bits(scalar.get(), order_bits) == 1 &&
                EC_POINT_mul(group_.get(), point.get(), scalar.get(), nullptr, nullptr,
                             context.get()) == 1 &&
                EC_POINT_point2oct(group_.get(), point.get(), POINT_CONVERSION_COMPRESSED,
                                   encoding.data(), encoding.size(),
                                   context.get()) == encoding.size(),
            "P-256");
        return encoding;
    }

    [[nodiscard]] ByteView coordinate(ByteView element) const override {
        return element.subspan(1);
    }

    [[nodiscard]] OpenSslKey import_key(ByteView public_key) const override {
        return {
            "EC",
            {{OSSL_PKEY_PARAM_GROUP_NAME, OpenSslKey::Type::text, bytes_of(SN_X9_62_prime256v1)},
             {OSSL_PKEY_PARAM_PUB_KEY, OpenSslKey::Type::octets, public_key}}};
    }

    Curve group_;
};

}  // namespace

SchemePtr make_ecdsa_p256() {
    return std::make_shared<const EcdsaP256>(
        Curve(EC_GROUP_new_by_curve_name(NID_X9_62_prime256v1)));
}

}  // namespace fsig::detail
