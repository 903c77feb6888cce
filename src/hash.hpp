#pragma once

#include <openssl/evp.h>

#include <initializer_list>
#include <span>

#include "fsig/bytes.hpp"
#include "src/openssl.hpp"

/// Hashes of public data. OpenSSL keeps their state in ordinary memory, so secrets go to
/// `src/kdf.hpp` instead.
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

void shake256(std::span<std::uint8_t> out, Pieces pieces);

}  // namespace fsig::detail
