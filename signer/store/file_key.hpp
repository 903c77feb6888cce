#pragma once

#include "fsig/signer.hpp"
#include "signer/formats/secret_key_format.hpp"
#include "signer/store/key_file.hpp"

namespace fsig::detail {

/// A secret key in memory, with the files that it came from, all locked.
///
/// Whoever moves the key must `save` it before releasing anything that it signed. Until that has
/// succeeded, and in a forked child, it refuses to be used.
class HeldKey {
public:
    /// Completes whatever an interrupted change left undone. Errors: as `Signer::open`.
    HeldKey(const Path& path, const SignerOptions& options);

    [[nodiscard]] const Path& path() const { return path_; }
    /// As last saved.
    [[nodiscard]] const KeyHeader& header() const { return *header_; }
    [[nodiscard]] ByteView last_seal() const { return last_seal_.view(); }
    /// Errors: `storage`, `key_in_use`.
    [[nodiscard]] SecretKey& key();

    /// Does nothing unless the key has moved.
    void save();
    void save_with_seal(SecretBuffer seal);
    void save_under(const std::optional<Passphrase>& passphrase);

private:
    void unlock(const StoredKey& stored, const SignerOptions& options);
    void commit(KeyHeader header, ByteView stretched);

    Path path_;
    std::uint64_t process_ = this_process();
    KeyFile file_;
    std::optional<KeyHeader> header_;
    SecretBuffer stretched_;
    std::optional<Ratchet> ratchet_;
    std::optional<SecretKey> key_;
    SecretBuffer last_seal_;
    bool unfinished_ = false;
};

}  // namespace fsig::detail
