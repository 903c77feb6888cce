#pragma once

#include <array>
#include "fsig/files.hpp"
#include "src/os/file.hpp"

/// The format of a ratchet file, and the step from one of its values to the next. A ratchet file
/// holds a secret value that encrypts a key file; see keys/ratchet/ratchet.hpp.
namespace fsig::detail {

/// The header and each of the two slots have a disk sector of their own, so that a torn write to
/// one cannot damage another.
inline constexpr std::size_t ratchet_sector_bytes = 4096;

/// Says which of the ratchet's values encrypts a key file. Each step hashes in a new random salt,
/// so if a key is copied and both copies take a step, neither copy's ratchet file can open the
/// other's key file afterwards.
struct RatchetPosition {
    std::uint64_t counter = 0;
    std::array<std::uint8_t, 16> salt{};

    friend bool operator==(const RatchetPosition&, const RatchetPosition&) = default;
};

/// Tells a store's entries apart, even if two are for copies of one key.
using RatchetTag = std::array<std::uint8_t, 8>;

/// What a store of ratchets, of any version, starts with; see store_format.hpp.
inline constexpr std::string_view store_mark = "FSIG RATCHET STORE V";

struct RatchetValue {
    RatchetPosition position;
    SecretBuffer secret;

    [[nodiscard]] RatchetValue copy() const {
        return {position, SecretBuffer::copy_of(secret.view())};
    }
    [[nodiscard]] static RatchetValue first();
    /// The next value, made with a new random salt.
    [[nodiscard]] RatchetValue next() const;
    /// The next value, made with the salt that a key file has recorded.
    [[nodiscard]] RatchetValue step_to(const RatchetPosition& to) const;
};

struct RatchetContents {
    Digest key;  ///< the fingerprint of the key that it serves
    RatchetValue latest;
    bool both_whole;  ///< whether the other slot still holds a value too
};

/// Errors: `malformed`, `unsupported`.
[[nodiscard]] RatchetContents parse_ratchet(ByteView contents);

/// Returns nothing for any other kind of file. Errors: `malformed`, `unsupported`.
[[nodiscard]] std::optional<RatchetInfo> describe_ratchet(ByteView contents);

/// Whether `path` leads to a regular file that starts like a ratchet file or a store, of any
/// version.
[[nodiscard]] bool holds_ratchet(const Path& path);

/// The contents of a new ratchet file for the key with this fingerprint.
[[nodiscard]] SecretBuffer new_ratchet_file(const Digest& key, const RatchetValue& value);

/// The sector that holds `value`, and its place in the file.
[[nodiscard]] SecretBuffer ratchet_slot(const Digest& key, const RatchetValue& value);
[[nodiscard]] std::size_t ratchet_slot_offset(std::uint64_t counter);

}  // namespace fsig::detail
