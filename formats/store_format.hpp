#pragma once

#include <vector>

#include "formats/ratchet_format.hpp"
#include "fsig/time.hpp"

/// The format of the *store*, the file that holds the ratchets of a user's keys under a secret in
/// the TPM; see keys/ratchet/store.hpp.
namespace fsig::detail {

inline constexpr std::size_t max_store_keys = 1000;
inline constexpr std::size_t max_store_bytes = std::size_t{8} << 20;
inline constexpr std::size_t store_secret_bytes = 32;

using StoreId = std::array<std::uint8_t, 16>;

struct StoreEntry {
    Digest key;  ///< its fingerprint
    RatchetTag tag;
    Path key_file;
    Time bound;
    bool was_unbound;    ///< whether the key had no ratchet before that
    RatchetValue value;  ///< its secret is empty until the store is decrypted
};

struct StoreContents {
    StoreId id{};
    Path place{};  ///< where it was last written
    /// The names of two keys in the TPM. Clearing it changes only the first. The second is zeros
    /// if the TPM would not give it.
    Digest storage_key{};
    Digest endorsement_key{};
    std::uint32_t first_index = 0;
    /// What the two NV indices ask of whoever reads or writes them.
    SecretBuffer password;
    /// The number of the TPM's secret that encrypts the store.
    std::uint64_t generation = 0;

    Time paid_until{};  ///< see keys/ratchet/budget.hpp
    Time stepped{};     ///< when this generation began
    /// When the latest generation began whose predecessor's secret is known to be overwritten.
    Time dead_before{};
    bool unfinished = false;  ///< whether that may be an earlier generation than this one
    bool owed = false;        ///< whether a ratchet's value has been erased in this generation

    std::string problem{};  ///< why the last step failed, if it did
    Time failing_since{};

    std::vector<StoreEntry> entries{};

    /// Reads all but the ratchets' secrets. Errors: `malformed`, `unsupported`.
    [[nodiscard]] static StoreContents parse(ByteView file);
    /// Adds those, from the same file. Errors: `key_mismatch`.
    void decrypt(ByteView file, ByteView secret);
    [[nodiscard]] SecretBuffer encode(ByteView secret) const;
};

}  // namespace fsig::detail
