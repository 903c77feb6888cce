#pragma once

#include <openssl/evp.h>

#include <initializer_list>
#include <span>

#include "fsig/bytes.hpp"
#include "src/openssl.hpp"

/// Hashes of public data. OpenSSL keeps their state in ordinary memory, so secrets go to
/// `src/hash/kdf.hpp` instead.
namespace fsig::detail {

/// Byte strings to be hashed as if joined, with nothing between them.
using Pieces = std::initializer_list<ByteView>;

class Sha256 {
public:
    Sha256();
    void update(ByteView data);
    [[nodiscard]] Digest finish();

private:
    Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

[[nodiscard]] Digest sha256(Pieces pieces);

/// For many hashes in a row: it sets OpenSSL's context up once.
class Shake256 {
public:
    Shake256();
    /// `out` may be one of the pieces.
    void operator()(std::span<std::uint8_t> out, Pieces pieces);

private:
    Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_;
};

void shake256(std::span<std::uint8_t> out, Pieces pieces);

}  // namespace fsig::detail
