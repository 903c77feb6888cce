#pragma once

#include <openssl/bn.h>
#include <openssl/evp.h>

#include <initializer_list>
#include <memory>

#include "fsig/bytes.hpp"
#include "src/openssl.hpp"

/// Verification through OpenSSL, for RSA, DSA and ECDSA. We do not let OpenSSL make their keys or
/// sign, because it would draw on its own global random generator and leave secrets in unlocked
/// memory.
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

    /// Verifies with SHA-256. RSA uses PSS padding with a salt of 32 bytes. Threads may call this
    /// at once.
    [[nodiscard]] bool verify(ByteView message, ByteView signature) const;

private:
    std::shared_ptr<EVP_PKEY> key_;
    bool is_rsa_;
};

}  // namespace fsig::detail
