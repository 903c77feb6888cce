#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "fsig/bytes.hpp"
#include "fsig/time.hpp"

/// Parsers for the values of flags. Each error names `flag`.
namespace terminal {

/// The name that stands for standard input, or for standard output.
inline constexpr std::string_view standard_stream = "-";

/// The path from which to read one of fsig's own files.
[[nodiscard]] inline std::string input_path(const std::string& file) {
    return file == standard_stream ? "/dev/stdin" : file;
}

/// Decimal, or a power of two as in "2^20".
[[nodiscard]] std::uint64_t parse_number(std::string_view flag, std::string_view text);

/// Like `parse_number`, but the value must fit an `unsigned`, as any size in bits or count of
/// threads does.
[[nodiscard]] unsigned parse_small_number(std::string_view flag, std::string_view text);

/// A size of at least 1 byte, as in "500", "64kB" or "256MiB". A unit with no B, as in "64k",
/// counts in 1024s.
[[nodiscard]] std::uint64_t parse_size(std::string_view flag, std::string_view text);

/// A number is a period, and anything else a time.
[[nodiscard]] fsig::Moment parse_moment(std::string_view flag, std::string_view text);

[[nodiscard]] fsig::Duration parse_duration(std::string_view flag, std::string_view text);

/// Hexadecimal, or "@FILE" for hexadecimal too long for a command line.
[[nodiscard]] fsig::Bytes parse_hex(std::string_view flag, const std::string& text);

/// A SHA-256 value or a fingerprint, as people copy it: in either case, perhaps with spaces or
/// colons, and perhaps after "sha256:".
[[nodiscard]] fsig::Digest parse_digest(std::string_view flag, std::string_view text);

}  // namespace terminal
