#pragma once

#include "fsig/files.hpp"
#include "fsig/raw.hpp"

namespace fsig::detail {

/// The whole text of a secret key file. Errors: `too_large` if it could not be read back.
[[nodiscard]] SecretBuffer secret_key_text(const PublicKey& public_key, const SecretKey& key,
                                           const std::optional<Parameters>& embedded);

struct SecretKeyFields {
    SecretKeyInfo info;
    std::optional<Parameters> embedded;  ///< for a key that will make more HW keys
    ByteView secret;                     ///< within the payload
};

/// Errors: `malformed`, `unsupported`, `too_large`.
[[nodiscard]] SecretKeyFields decode_secret_key(ByteView payload);

}  // namespace fsig::detail
