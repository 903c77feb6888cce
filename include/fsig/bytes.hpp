#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fsig/export.h"

namespace fsig {

/// Public bytes. Secrets go in a `SecretBuffer`.
using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// A SHA-256 value.
using Digest = std::array<std::uint8_t, 32>;

[[nodiscard]] inline ByteView bytes_of(std::string_view text) noexcept {
    return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

[[nodiscard]] inline std::string_view text_of(ByteView bytes) noexcept {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Lower-case hexadecimal.
[[nodiscard]] FSIG_API std::string to_hex(ByteView bytes);

/// Reads hexadecimal of either case. Errors: `malformed`.
[[nodiscard]] FSIG_API Bytes from_hex(std::string_view hex);

}  // namespace fsig
