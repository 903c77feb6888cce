#pragma once

#include "formats/armor.hpp"
#include "formats/key_reader.hpp"
#include "fsig/files.hpp"
#include "src/os/file.hpp"

/// Decodes the blocks (see armor.hpp) of any kind of fsig file into objects. Errors: `malformed`,
/// `unsupported`, `too_large`, `storage`.
namespace fsig::detail {

/// How many blocks the text may hold.
enum class Blocks { one, several };

/// Decodes each block of the text. Every one must be of the `expected` kind, if there is one.
/// Public keys are read by `keys`, if that is given.
[[nodiscard]] std::vector<AnyFile> decode_blocks(const SecretBuffer& text,
                                                 std::optional<Kind> expected, Blocks blocks,
                                                 KeyReader* keys = nullptr);

/// The same for a file.
[[nodiscard]] std::vector<AnyFile> read_blocks(const Path& path, std::optional<Kind> expected,
                                               Blocks blocks = Blocks::one);

}  // namespace fsig::detail
