#pragma once

#include "formats/ratchet_format.hpp"
#include "fsig/files.hpp"
#include "fsig/passphrase.hpp"

/// A secret key file's payload, and the encryption of its secret.
namespace fsig::detail {

inline constexpr std::size_t max_secret_file_bytes = std::size_t{16} << 20;
inline constexpr std::size_t max_path_bytes = 4096;

/// Whether `path` leads to a regular file that starts like a secret key.
[[nodiscard]] bool holds_secret_key(const Path& path);

/// A key with fewer periods than this was made by someone who planned each of them.
inline constexpr PeriodCount fewest_unplanned_periods{65534};

/// Whether `key` is a counting key that can sign many times in a period. Only such a key can be
/// manual, or stay in a period that nothing will end.
[[nodiscard]] inline bool counts_and_signs_often(const PublicKey& key) {
    return !key.schedule() && !key.scheme()->single_sign();
}

/// The Argon2id settings that turn a passphrase into an encryption key.
struct Stretching {
    PassphraseCost cost;
    std::array<std::uint8_t, 16> salt{};
};

/// The passphrase's own cost, with a new random salt.
[[nodiscard]] Stretching choose_stretching(const Passphrase& passphrase);

/// Turns a passphrase into an encryption key with Argon2id. The passphrase remembers the last
/// result, so asking again is quick. Errors: `too_large` if there is not enough memory.
[[nodiscard]] SecretBuffer stretch(const Passphrase& passphrase, const Stretching& stretching);

struct RatchetLink {
    Path path;  ///< of the ratchet file, or of the store
    RatchetPosition position;
    std::optional<RatchetTag> tag{};  ///< only for a ratchet in a store
};

/// The unencrypted part of a key file. If the secret is encrypted, the encryption authenticates
/// this header too.
struct KeyHeader {
    PublicKey public_key;
    Period period{};
    std::optional<Stretching> stretching{};
    std::optional<RatchetLink> ratchet{};
    bool log = false;
    std::optional<Parameters> embedded{};  ///< for a key that will make more HW keys
    bool manual = false;
    bool signed_in_period = false;
    /// While the key changes its ratchet: the one that must be erased if the change is cut off.
    std::optional<RatchetLink> retired{};

    [[nodiscard]] SecretKeyInfo info() const;
};

/// Returns nothing unless `path` holds a secret key. Errors: `storage`, `malformed`, `unsupported`.
[[nodiscard]] std::optional<KeyHeader> header_of_key_file(const Path& path);

/// A random nonce, and then the XChaCha20-Poly1305 ciphertext and tag, which also covers `clear`.
[[nodiscard]] Bytes encrypted(ByteView secret, ByteView clear, ByteView key);
[[nodiscard]] std::optional<SecretBuffer> decrypted(ByteView sealed, ByteView clear, ByteView key);
inline constexpr std::size_t encryption_overhead_bytes = 24 + 16;

/// The secrets from which a key file's encryption key is derived: the stretched passphrase and the
/// ratchet's value. Each is empty unless the header calls for it.
struct Locks {
    ByteView stretched{};
    ByteView ratchet{};
};

/// The secret part of a key file: the raw scheme's secret and, in a log's key, the last seal, which
/// is empty in period 0. The seal must stay secret until the moved key is on disk, because after a
/// crash before then its period would be signed in again.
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

/// Errors: `too_large` if a key file of this scheme could exceed `max_secret_file_bytes` in any
/// period.
void check_key_always_fits(const Scheme& scheme, bool log);

/// A parsed key file whose secret has not been decrypted. Its views point into the payload, which
/// must outlive it.
struct StoredKey {
    KeyHeader header;
    ByteView header_bytes;
    ByteView stored_secret;

    /// `version` is that of the file's label. Errors: `malformed`, `unsupported`, `too_large`.
    [[nodiscard]] static StoredKey decode(ByteView payload, unsigned version);

    /// Decrypts the secret. Errors: `wrong_passphrase`, or `key_mismatch` if the key has no
    /// passphrase.
    [[nodiscard]] SecretBuffer secret(const Locks& locks) const;
};

}  // namespace fsig::detail
