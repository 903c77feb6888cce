#pragma once

#include <span>
#include <string_view>

/// Keeps a key that was given in place of a file's name out of everything that is printed. The
/// library checks each value that it quotes, but an unquoted `$(cat FILE)` arrives as many short
/// arguments, and only the command sees them together.
namespace terminal {

/// Remembers the arguments that look like key material, for `screened`. A few flags legitimately
/// take such text, so it is refused, with `invalid_argument`, only if it also contains the label of
/// a secret key, such as "FSIG SECRET KEY".
void screen_arguments(std::span<const char* const> arguments);

/// Returns `text`, or the message `fsig::key_given_as_argument` if `text` would reveal one of those
/// arguments.
[[nodiscard]] std::string_view screened(std::string_view text);

}  // namespace terminal
