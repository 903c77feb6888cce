#pragma once

#include <initializer_list>
#include <span>
#include <string_view>

#include "fsig/bytes.hpp"

/// Hashing of secrets: BLAKE2b, with its state in secret memory.
namespace fsig::detail {

/// Unkeyed BLAKE2b of the joined pieces, with a digest length of `out.size()`, from 16 to 64.
void blake2b(std::span<std::uint8_t> out, std::initializer_list<ByteView> pieces);

/// Fills `out` with the bytes that docs/format.md calls KDF(label, inputs...).
void kdf(std::span<std::uint8_t> out, std::string_view label,
         std::initializer_list<ByteView> inputs);

}  // namespace fsig::detail
