#pragma once

#include <map>
#include <mutex>
#include <string>

#include "fsig/public_key.hpp"

namespace fsig::detail {

/// Decodes a keyring's public keys, of which a verification uses only one. Keys that have the same
/// scheme and domain share them. A key's verifier is made when it is first used, and only then are
/// the scheme's own bytes checked. Threads may share a reader.
class KeyReader {
public:
    /// Errors: as `PublicKey::decode`.
    [[nodiscard]] PublicKey decode(ByteView encoding);

private:
    std::mutex mutex_;
    std::map<std::string_view, PublicKey>
        first_keys_;  // by the scheme and domain in their encoding
};

}  // namespace fsig::detail
