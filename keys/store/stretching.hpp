#pragma once

#include "formats/secret_key_format.hpp"
#include "fsig/passphrase.hpp"

namespace fsig::detail {

/// The passphrase's own cost, with a new random salt.
[[nodiscard]] Stretching choose_stretching(const Passphrase& passphrase);

/// Turns a passphrase into an encryption key with Argon2id. The passphrase remembers the last
/// result, so asking again is quick. Errors: `too_large` if there is not enough memory.
[[nodiscard]] SecretBuffer stretch(const Passphrase& passphrase, const Stretching& stretching);

}  // namespace fsig::detail
