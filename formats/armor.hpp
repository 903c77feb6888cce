#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "fsig/files.hpp"
#include "fsig/secret.hpp"

/// The ASCII armor of fsig's files. A *block* has a BEGIN line that gives its kind and version,
/// then its payload and a checksum in base64, and then an END line. Any file might be a secret key,
/// so all of it stays in secret memory, and timing does not depend on the base64 digits.
namespace fsig::detail {

using Kind = FileKind;

/// A kind of file, in one version of its format.
struct Label {
    Kind kind;
    unsigned version;

    /// The newest version, which is the one that fsig writes.
    Label(Kind of) : Label(of, of == Kind::secret_key ? 2 : 1) {}  // NOLINT(*-explicit-*)
    Label(Kind of, unsigned number) : kind(of), version(number) {}
};

[[nodiscard]] SecretBuffer armor(Label label, ByteView payload);

/// `body` in lines of base64, between a BEGIN line and an END line with this label.
[[nodiscard]] SecretBuffer base64_block(std::string_view label, ByteView body);

struct Unarmored {
    Label label;
    SecretBuffer payload;
};

/// Decodes a file that must hold exactly one block. Errors: `malformed`, also if the kind is not
/// the `expected` one, or if there are several blocks; `unsupported`.
[[nodiscard]] Unarmored unarmor(SecretBuffer text, std::optional<Kind> expected);

/// Calls `use` with each of the file's blocks, and puts the block's line number before any error.
///
/// With an `expected` kind the blocks will be trusted, so a file of several may hold nothing else
/// but blank lines and comments. Otherwise a stranger's key that is quoted in a mail would count
/// too.
void unarmor_each(SecretBuffer text, std::optional<Kind> expected,
                  const std::function<void(const Unarmored&)>& use);

/// Decodes strict base64, with padding. Returns how many bytes of `out` it filled, or nothing if
/// the text is invalid.
[[nodiscard]] std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out,
                                                       std::string_view text);

/// Given the first bytes of a file, returns the kind in its first block's label, in any version.
[[nodiscard]] std::optional<Kind> kind_at(SecretBuffer start);

// What follows are the parts of the format that armor_stream.hpp needs too.

inline constexpr std::size_t armor_checksum_bytes = 16;
inline constexpr std::size_t base64_line_bytes = 48;  // 64 characters

[[nodiscard]] std::string label_of(Label label);
/// A BEGIN or END line, with its LF.
[[nodiscard]] std::string boundary_line(std::string_view word, std::string_view label);
/// An END line without white space.
[[nodiscard]] std::string bare_end_line(Label label);
/// Removes the BEGIN line from `text`, which has no white space and starts with `begin_mark`.
/// Errors: as for `unarmor`.
Label take_first_line(std::string_view& text, std::optional<Kind> expected);
[[noreturn]] void fail_for_lack_of_a_block(std::optional<Kind> expected);
[[noreturn]] void fail_for_lack_of_an_end();

[[nodiscard]] constexpr std::size_t base64_lines_size(std::size_t bytes) {
    return (bytes + 2) / 3 * 4 + (bytes + base64_line_bytes - 1) / base64_line_bytes;
}
/// `text` must have room for `base64_lines_size(body.size())` bytes.
void write_base64_lines(std::span<std::uint8_t> text, ByteView body);

}  // namespace fsig::detail
