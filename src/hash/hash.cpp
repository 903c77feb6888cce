// OpenSSL's plain SHA-256 calls are deprecated, but its others first start its providers, which
// takes a millisecond, and then set up a context for each hash.
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#include "src/hash/hash.hpp"

namespace fsig::detail {

Sha256::Sha256() {
    SHA256_Init(&state_);
}

void Sha256::update(ByteView data) {
    SHA256_Update(&state_, data.data(), data.size());
}

Digest Sha256::finish() {
    Digest digest{};
    SHA256_Final(digest.data(), &state_);
    return digest;
}

Digest sha256(Pieces pieces) {
    Sha256 hash;
    for (const ByteView piece : pieces) hash.update(piece);
    return hash.finish();
}

}  // namespace fsig::detail
