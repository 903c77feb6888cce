#pragma once

#include <span>
#include <string>
#include <string_view>

/// Keeps a key that was given in place of a file's name out of everything that is printed. The
/// library checks each value that it quotes, but an unquoted `$(cat FILE)` arrives as many short
/// arguments, and only the command sees them together.
namespace terminal {

/// Remembers, for `screened`, the arguments that `fsig::quotable` would leave out. It refuses the
/// label of a secret key with `invalid_argument`, since a comment would otherwise be signed.
void screen_arguments(std::span<const char* const> arguments);

/// Returns `text` without any of those arguments. JSON needs it for any text that may repeat
/// an argument, such as a file's name or an error.
[[nodiscard]] std::string screened(std::string_view text);

}  // namespace terminal
