#pragma once

#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"
#include "fsig/raw.hpp"
#include "signer/formats/ratchet_format.hpp"

/// A secret key file's payload, and the encryption of its secret.
namespace fsig::detail {

inline constexpr std::size_t max_secret_file_bytes = std::size_t{16} << 20;

/// Whether `path` leads to a regular file that starts like a secret key.
[[nodiscard]] bool holds_secret_key(const Path& path);

/// How a passphrase becomes a key.
struct Stretching {
    PassphraseCost cost;
    std::array<std::uint8_t, 16> salt{};
};

struct RatchetLink {
    Path path;
    RatchetPosition position;
};

/// All that stands in the clear. Where the secret is encrypted, this is authenticated with it.
struct KeyHeader {
    PublicKey public_key;
    Period period{};
    std::optional<Stretching> stretching{};
    std::optional<RatchetLink> ratchet{};
    bool log = false;
    std::optional<Parameters> embedded{};  ///< for a key that will make more HW keys

    [[nodiscard]] SecretKeyInfo info() const;
};

/// What encrypts a secret. Each is empty unless the header calls for it.
struct Locks {
    ByteView stretched{};
    ByteView ratchet{};
};

/// The raw scheme's secret and, for a log, the last seal, which is empty in period 0. That is as
/// secret until the key has moved for good: a crash before then has its period signed again.
struct KeyBody {
    ByteView raw;
    ByteView last_seal{};

    [[nodiscard]] SecretBuffer encode(const KeyHeader& header) const;
    /// Errors: `malformed`.
    [[nodiscard]] static KeyBody decode(const KeyHeader& header, ByteView secret);
};

/// The whole text of a secret key file, around an encoded body. Errors: `too_large` if it could not
/// be read back.
[[nodiscard]] SecretBuffer secret_key_text(const KeyHeader& header, ByteView secret,
                                           const Locks& locks = {});

/// Errors: `too_large` if a key file of this scheme could pass the limit in any period.
void check_key_always_fits(const Scheme& scheme, bool log);

/// Its views are into the payload.
struct StoredKey {
    KeyHeader header;
    ByteView header_bytes;
    ByteView stored_secret;

    /// Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static StoredKey decode(ByteView payload);

    /// Errors: `wrong_passphrase`; `key_mismatch` where there is no passphrase to blame.
    [[nodiscard]] SecretBuffer secret(const Locks& locks) const;
};

}  // namespace fsig::detail
