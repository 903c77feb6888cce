#pragma once

#include <bit>
#include <optional>
#include <string>
#include <string_view>

#include "fsig/secret.hpp"

/// Decodes text files in the forms in which editors and shells save them. Any file might be a
/// secret key, so the text stays in secret memory. Timing shows only where white space and
/// non-ASCII characters are.
namespace fsig::detail {

/// The file as UTF-8, without its byte order mark. A file is UTF-16 only if that mark says so.
/// Errors: `malformed` for damaged UTF-16.
[[nodiscard]] SecretBuffer decode_text(SecretBuffer saved);

/// The two steps of `decode_text`, for text that is decoded in parts.
[[nodiscard]] std::optional<std::endian> utf_16_order(ByteView saved);
[[nodiscard]] SecretBuffer from_utf_16(SecretBuffer saved, std::endian order);

/// How many bytes the white space at the start of `text` has, which must not be empty. White space
/// is what `without_white_space` removes.
[[nodiscard]] std::size_t white_space_at(std::string_view text);
/// `text` without the white space at its two ends.
[[nodiscard]] std::string_view trimmed(std::string_view text);

/// Changes only ASCII letters, and is only for public text.
[[nodiscard]] inline std::string in_small_letters(std::string text) {
    for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

enum class Keep { nothing, line_ends };

/// Removes spaces, tabs and line ends from UTF-8 text. It also removes no-break spaces, which web
/// pages and mail insert, and byte order marks, which end up inside the text when files are
/// concatenated. `line_ends` keeps one LF for each line end.
[[nodiscard]] SecretBuffer without_white_space(SecretBuffer text, Keep keep = Keep::nothing);

}  // namespace fsig::detail
