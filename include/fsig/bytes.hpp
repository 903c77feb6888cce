#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/export.h"

/// The byte-string types that the whole API uses, and conversions to and from text.
namespace fsig {

/// A string of bytes that are not secret. Keep secrets in a `SecretBuffer` instead.
using Bytes = std::vector<std::uint8_t>;
/// A read-only view of bytes that are stored elsewhere.
using ByteView = std::span<const std::uint8_t>;

/// A SHA-256 hash, such as the hash of the data to sign, or a key's fingerprint.
using Digest = std::array<std::uint8_t, 32>;

/// Views `text` as bytes, without copying it.
[[nodiscard]] inline ByteView bytes_of(std::string_view text) noexcept {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// Views `bytes` as text, without copying or checking them.
[[nodiscard]] inline std::string_view text_of(ByteView bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Returns `bytes` in lower-case hexadecimal.
[[nodiscard]] FSIG_API std::string to_hex(ByteView bytes);

/// Decodes hexadecimal digits, which may be upper or lower case.
/// Errors: `malformed`.
[[nodiscard]] FSIG_API Bytes from_hex(std::string_view hex);

}  // namespace fsig
