#pragma once

#include <optional>
#include <string_view>

#include "fsig/secret.hpp"

/// The text around every file: its kind and version, then its bytes and a checksum in base64.
/// Any file might be a secret key, so all of it stays in secret memory, and timing does not depend
/// on the base64 digits.
namespace fsig::detail {

enum class Kind {
    parameters,
    public_key,
    secret_key,
    signature,
    revocation,
    log_checkpoint,
    setup_proof
};

[[nodiscard]] SecretBuffer armor(Kind kind, ByteView payload);

struct Unarmored {
    Kind kind;
    SecretBuffer payload;
};

/// Errors: `malformed`, also if the kind is not the `expected` one; `unsupported`.
[[nodiscard]] Unarmored unarmor(SecretBuffer text, std::optional<Kind> expected);

enum class Spaces { drop, keep };

/// Reduces text, in place, to its ASCII without white space: the one spelling of what editors,
/// mail and shells may have done to it. Whatever else it holds becomes bytes that nothing accepts.
/// With `Spaces::keep`, each run of white space becomes one space.
void squeeze(SecretBuffer& buffer, Spaces spaces = Spaces::drop);

/// Strict base64, with padding. Returns how much of `out` it filled, or nothing.
[[nodiscard]] std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out,
                                                       std::string_view text);

/// Whether text that starts like this says that it is of that kind, in whatever version.
[[nodiscard]] bool starts_like(Kind kind, SecretBuffer start);

}  // namespace fsig::detail
