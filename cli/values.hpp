#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fsig/bytes.hpp"

/// The values of flags. Each error names `flag`.
namespace cli {

/// Decimal, or a power of two as in "2^20".
[[nodiscard]] std::uint64_t parse_number(std::string_view flag, std::string_view text);

/// The same, but no larger than any size or count of threads could be.
[[nodiscard]] unsigned parse_small_number(std::string_view flag, std::string_view text);

/// Hexadecimal, or "@FILE" for hexadecimal too long for a command line.
[[nodiscard]] fsig::Bytes parse_hex(std::string_view flag, const std::string& text);

}  // namespace cli
