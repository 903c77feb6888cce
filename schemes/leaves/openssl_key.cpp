#include "schemes/leaves/openssl_key.hpp"

#include <openssl/param_build.h>
#include <openssl/rsa.h>

#include <vector>

#include "src/hash/hash.hpp"

namespace fsig::detail {
namespace {

using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;

}  // namespace

Bignum bignum_of(ByteView big_endian) {
    Bignum number(BN_bin2bn(big_endian.data(), static_cast<int>(big_endian.size()), nullptr));
    check_openssl(number != nullptr, "making a number");
    return number;
}

OpenSslKey::OpenSslKey(const char* algorithm, std::initializer_list<Field> fields)
    : is_rsa_(std::string_view(algorithm) == "RSA") {
    const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
    check_openssl(builder != nullptr, algorithm);
    std::vector<Bignum> numbers;
    for (const auto& [name, type, value] : fields) {
        int pushed = 0;
        if (type == Type::integer) {
            pushed = OSSL_PARAM_BLD_push_BN(builder.get(), name,
                                            numbers.emplace_back(bignum_of(value)).get());
        } else if (type == Type::octets) {
            pushed =
                OSSL_PARAM_BLD_push_octet_string(builder.get(), name, value.data(), value.size());
        } else {
            const std::string_view text = text_of(value);
            pushed = OSSL_PARAM_BLD_push_utf8_string(builder.get(), name, text.data(), text.size());
        }
        check_openssl(pushed == 1, algorithm);
    }
    const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
    const KeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, algorithm, nullptr));
    check_openssl(parameters && context && EVP_PKEY_fromdata_init(context.get()) == 1, algorithm);

    const ForgetErrors forget;
    EVP_PKEY* key = nullptr;
    if (EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1) {
        fail(Errc::malformed, "the public key is not a valid {} key", algorithm);
    }
    key_.reset(key, EVP_PKEY_free);
}

bool OpenSslKey::verify(ByteView message, ByteView signature) const {
    const KeyContext context(EVP_PKEY_CTX_new_from_pkey(nullptr, key_.get(), nullptr));
    check_openssl(context && EVP_PKEY_verify_init(context.get()) == 1, "verifying");
    if (is_rsa_) {
        check_openssl(EVP_PKEY_CTX_set_rsa_padding(context.get(), RSA_PKCS1_PSS_PADDING) == 1 &&
                          EVP_PKEY_CTX_set_signature_md(context.get(), EVP_sha256()) == 1 &&
                          EVP_PKEY_CTX_set_rsa_pss_saltlen(context.get(), sizeof(Digest)) == 1,
                      "RSA-PSS");
    }
    const Digest digest = sha256({message});
    const ForgetErrors forget;
    return EVP_PKEY_verify(context.get(), signature.data(), signature.size(), digest.data(),
                           digest.size()) == 1;
}

}  // namespace fsig::detail
