#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>

#include <initializer_list>
#include <memory>

#include "fsig/bytes.hpp"
#include "src/openssl.hpp"

/// OpenSSL verifies for the RSA and discrete-logarithm leaves. It does not make their keys or sign:
/// that would take its global generator's randomness, and leave secrets in memory that isn't
/// locked.
namespace fsig::detail {

using Bignum = Owned<BIGNUM, BN_clear_free>;

[[nodiscard]] Bignum bignum_of(ByteView big_endian);

class OpenSslKey {
public:
    enum class Type { integer, octets, text };
    struct Field {
        const char* name;
        Type type;
        ByteView value;
    };

    /// Errors: `malformed` if OpenSSL refuses the fields.
    OpenSslKey(const char* algorithm, std::initializer_list<Field> fields);

    /// With SHA-256 and, for RSA, PSS with a salt of 32 bytes. Threads may call it together.
    [[nodiscard]] bool verify(ByteView message, ByteView signature) const;

private:
    std::shared_ptr<EVP_PKEY> key_;
    bool is_rsa_;
};

}  // namespace fsig::detail
