#include <openssl/core_names.h>
#include <openssl/evp.h>

#include <array>

#include "schemes/leaves/leaf.hpp"
#include "src/openssl.hpp"

namespace fsig::detail {
namespace {

using Expanded = Owned<EVP_PKEY, EVP_PKEY_free>;
using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;
using Context = Owned<EVP_MD_CTX, EVP_MD_CTX_free>;

/// FIPS 204's pure ML-DSA, deterministic and with an empty context. The secret is its seed.
///
/// OpenSSL has it from 3.5 on. Everything is asked for by name, so the headers may be older than
/// the library. OpenSSL expands the seed in memory that it wipes but may not lock, so each
/// operation expands it anew and keeps nothing. A provider that ignored the seed would give another
/// key each time, and so fail the check that every key gets before it is stored.
class MlDsa final : public Leaf {
public:
    MlDsa(unsigned set, std::size_t public_key_bytes, std::size_t signature_bytes,
          double keygen_seconds)
        : Leaf({formatted("ml-dsa-{}", set), public_key_bytes, seed_bytes, signature_bytes,
                keygen_seconds}),
          algorithm_(formatted("ML-DSA-{}", set)) {}

    [[nodiscard]] bool post_quantum() const override { return true; }

    [[nodiscard]] Bytes derive_public(ByteView seed) const override {
        Bytes public_key(public_key_bytes());
        std::size_t size = public_key.size();
        check_openssl(
            EVP_PKEY_get_raw_public_key(expand(seed).get(), public_key.data(), &size) == 1 &&
                size == public_key.size(),
            algorithm_);
        return public_key;
    }

private:
    [[nodiscard]] KeyContext context_or_null() const {
        const ForgetErrors forget;
        return KeyContext(EVP_PKEY_CTX_new_from_name(nullptr, algorithm_.c_str(), nullptr));
    }

    [[noreturn]] void fail_as_missing() const {
        fail(Errc::unsupported,
             "{} needs OpenSSL 3.5 or newer, and the libcrypto in use ({}) does not offer it; "
             "install a newer one, such as conda-forge's openssl, and put its lib folder in "
             "LD_LIBRARY_PATH; or, for a new key, choose the scheme frog, which works with this "
             "OpenSSL",
             name(), OpenSSL_version(OPENSSL_VERSION_STRING));
    }

    /// The const_cast is safe, because OpenSSL only reads the bytes.
    static std::array<OSSL_PARAM, 2> octets(const char* name, ByteView bytes) {
        return {OSSL_PARAM_construct_octet_string(name, const_cast<std::uint8_t*>(bytes.data()),
                                                  bytes.size()),
                OSSL_PARAM_construct_end()};
    }

    [[nodiscard]] Expanded expand(ByteView seed) const {
        const KeyContext context = context_or_null();
        if (!context) fail_as_missing();
        EVP_PKEY* key = nullptr;
        check_openssl(
            EVP_PKEY_keygen_init(context.get()) == 1 &&
                EVP_PKEY_CTX_set_params(context.get(), octets("seed", seed).data()) == 1 &&
                EVP_PKEY_generate(context.get(), &key) == 1,
            algorithm_);
        return Expanded(key);
    }

    [[nodiscard]] Bytes sign(ByteView secret, ByteView /*public_key*/, ByteView message,
                             ByteView /*randomness*/) const override {
        int yes = 1;
        const std::array options{OSSL_PARAM_construct_int("deterministic", &yes),
                                 OSSL_PARAM_construct_end()};
        const Expanded key = expand(secret);
        const Context context(EVP_MD_CTX_new());
        Bytes signature(signature_bytes({}));
        std::size_t size = signature.size();
        check_openssl(context &&
                          EVP_DigestSignInit_ex(context.get(), nullptr, nullptr, nullptr, nullptr,
                                                key.get(), options.data()) == 1 &&
                          EVP_DigestSign(context.get(), signature.data(), &size, message.data(),
                                         message.size()) == 1 &&
                          size == signature.size(),
                      algorithm_);
        return signature;
    }

    // Every byte string of the right length is a valid ML-DSA public key.
    [[nodiscard]] Check checker(ByteView public_key) const override {
        const KeyContext importer = context_or_null();
        // If OpenSSL lacks ML-DSA, fail only when a signature is verified, so that the key's files
        // can still be inspected and erased.
        if (!importer) return [this](ByteView, ByteView) -> bool { fail_as_missing(); };
        EVP_PKEY* imported = nullptr;
        check_openssl(
            EVP_PKEY_fromdata_init(importer.get()) == 1 &&
                EVP_PKEY_fromdata(importer.get(), &imported, EVP_PKEY_PUBLIC_KEY,
                                  octets(OSSL_PKEY_PARAM_PUB_KEY, public_key).data()) == 1,
            algorithm_);
        return [key = std::shared_ptr<EVP_PKEY>(imported, EVP_PKEY_free)](ByteView message,
                                                                          ByteView signature) {
            const Context context(EVP_MD_CTX_new());
            check_openssl(
                context && EVP_DigestVerifyInit_ex(context.get(), nullptr, nullptr, nullptr,
                                                   nullptr, key.get(), nullptr) == 1,
                "verifying");
            const ForgetErrors forget;
            return EVP_DigestVerify(context.get(), signature.data(), signature.size(),
                                    message.data(), message.size()) == 1;
        };
    }

    std::string algorithm_;
};

}  // namespace

SchemePtr make_ml_dsa(unsigned set) {
    if (set == 44) return std::make_shared<const MlDsa>(set, 1312, 2420, 1.5e-4);
    if (set == 65) return std::make_shared<const MlDsa>(set, 1952, 3309, 2.5e-4);
    return std::make_shared<const MlDsa>(set, 2592, 4627, 4e-4);
}

}  // namespace fsig::detail
