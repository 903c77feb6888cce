#pragma once

#include "formats/armor.hpp"
#include "src/encoding/text_stream.hpp"
#include "src/hash/kdf.hpp"

/// Writes and reads one block (see armor.hpp) whose payload is public, and may be too long to hold
/// in memory.
namespace fsig::detail {

class ArmorWriter {
public:
    ArmorWriter(Kind kind, ByteSink sink);

    void write(ByteView payload);
    /// Writes the checksum and the END line.
    void finish();

private:
    void encode(std::size_t count);

    Kind kind_;
    ByteSink sink_;
    Blake2b checksum_;
    Bytes waiting_;
};

/// Like `unarmor`, it passes over white space, mail quoting, line ends that are written as `\n`,
/// and text around the block. Errors: `malformed`, `unsupported`, `too_large`.
class ArmorReader {
public:
    /// How much text may stand before the block, and how much after it, not counting white space.
    static constexpr std::size_t max_outer_bytes = std::size_t{1} << 20;

    /// Reads up to the end of the BEGIN line. The whole text may have at most `max_bytes`.
    ArmorReader(Kind kind, ByteSource source, std::uint64_t max_bytes);

    /// A `ByteSource` of the payload. Only when it reports the end has the checksum been checked.
    [[nodiscard]] std::size_t read(std::span<std::uint8_t> out);
    /// Reads the rest of the payload, so as to find any damage.
    void skip_to_end();

private:
    /// Adds more of the text to `bare_`. Returns false at the end.
    bool read_text();
    /// Adds more of the payload to `decoded_`, or reads the end of the block.
    void decode_more();
    void read_end();

    Kind kind_;
    TextStream stream_;
    std::uint64_t max_bytes_;
    std::uint64_t bytes_read_ = 0;
    std::string text_;  // may be the start of a white space or of an escape
    std::string bare_;  // with no white space or quoting
    bool text_ended_ = false;
    Blake2b checksum_;
    Bytes decoded_;
    std::size_t given_ = 0;  // of `decoded_`
    std::size_t ready_ = 0;  // how much of `decoded_` is payload, as opposed to perhaps checksum
    bool ended_ = false;
};

}  // namespace fsig::detail
