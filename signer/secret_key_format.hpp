#pragma once

#include "fsig/files.hpp"
#include "fsig/raw.hpp"

namespace fsig::detail {

/// The whole text of a secret key file.
[[nodiscard]] SecretBuffer secret_key_text(const PublicKey& public_key, const SecretKey& key);

struct SecretKeyFields {
    SecretKeyInfo info;
    ByteView secret;  ///< within the payload
};

/// Errors: `malformed`, `unsupported`, `too_large`.
[[nodiscard]] SecretKeyFields decode_secret_key(ByteView payload);

}  // namespace fsig::detail
