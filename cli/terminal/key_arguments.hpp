#pragma once

#include <span>
#include <string_view>

/// Keeps a key that was given in place of a file's name out of all that is printed. The library
/// checks each value that it quotes, but an unquoted `$(cat FILE)` arrives as many short arguments,
/// and only the command sees them together.
namespace terminal {

/// Notes the arguments that look like key material. A few flags take such text rightly, so it is
/// refused, with `invalid_argument`, only if it also says that it is a secret key.
void screen_arguments(std::span<const char* const> arguments);

/// `text`, or `fsig::key_given_as_argument` if it would repeat such an argument.
[[nodiscard]] std::string_view screened(std::string_view text);

}  // namespace terminal
