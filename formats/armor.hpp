#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "fsig/files.hpp"
#include "fsig/secret.hpp"
#include "src/encoding/text_stream.hpp"
#include "src/hash/kdf.hpp"

/// The ASCII armor of fsig's files. A *block* has a BEGIN line that gives its kind and version,
/// then its payload and a checksum in base64, and then an END line. Any file might be a secret key,
/// so all of it stays in secret memory, and timing does not depend on the base64 digits.
/// armor_reader.hpp reads what this writes.
namespace fsig::detail {

using Kind = FileKind;

inline constexpr std::size_t armor_checksum_bytes = 16;

/// A kind of file, in one version of its format.
struct Label {
    Kind kind;
    unsigned version;

    /// The newest version. fsig writes that one, except that an excerpt or a secret key has the
    /// oldest, from 2 for a key, that fits.
    Label(Kind of)  // NOLINT(*-explicit-*)
        : Label(of, of == Kind::secret_key    ? 3
                    : of == Kind::log_excerpt ? 2
                                              : 1) {}
    Label(Kind of, unsigned number) : kind(of), version(number) {}

    /// As in "FSIG PUBLIC KEY V1".
    [[nodiscard]] std::string text() const;
    /// The checksum, before it has been given any of the payload.
    [[nodiscard]] Blake2b start_checksum() const;
};

/// As in "a public key".
[[nodiscard]] std::string_view described(Kind kind);

[[nodiscard]] SecretBuffer armor(Label label, ByteView payload);

/// `body` in lines of base64, between a BEGIN line and an END line with this label.
[[nodiscard]] SecretBuffer base64_block(std::string_view label, ByteView body);

/// Writes a block whose payload is public, and may be too long to hold in memory.
class ArmorWriter {
public:
    ArmorWriter(Label label, ByteSink sink);

    void write(ByteView payload);
    /// Writes the checksum and the END line.
    void finish();

private:
    void encode(std::size_t count);

    Label label_;
    ByteSink sink_;
    Blake2b checksum_ = label_.start_checksum();
    Bytes waiting_;
};

}  // namespace fsig::detail
