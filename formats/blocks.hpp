#pragma once

#include "formats/armor.hpp"
#include "fsig/files.hpp"
#include "src/os/file.hpp"

/// Decodes the blocks (see armor.hpp) of any kind of fsig file into objects. Errors: `malformed`,
/// `unsupported`, `too_large`, `storage`.
namespace fsig::detail {

/// How many blocks the text may hold.
enum class Blocks { one, several };

/// Decodes each block of the text. Every one must be of the `expected` kind.
[[nodiscard]] std::vector<AnyFile> parse_blocks(std::string_view text, Kind expected,
                                                Blocks blocks = Blocks::one);

/// The same for a file. With no `expected` kind, any kind is accepted.
[[nodiscard]] std::vector<AnyFile> read_blocks(const Path& path, std::optional<Kind> expected,
                                               Blocks blocks = Blocks::one);

/// Decodes each block of a file's contents, of whatever kind.
[[nodiscard]] std::vector<AnyFile> decode_any_blocks(const SecretBuffer& saved);

}  // namespace fsig::detail
