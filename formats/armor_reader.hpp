#pragma once

#include <functional>

#include "formats/armor.hpp"

/// Reads blocks (see armor.hpp) as people paste them. White space, mail quoting and line ends that
/// are written as `\n` may stand between any two characters, and other text around the blocks.
/// Errors: `malformed`, `unsupported`, `too_large`.
namespace fsig::detail {

/// The one parser of armor. The memory that it takes does not grow with a block's length.
class ArmorReader {
public:
    /// The most text that may stand before, between or after the blocks.
    static constexpr std::size_t max_outer_bytes = max_public_file_bytes;

    /// The text may have at most `max_bytes`.
    ArmorReader(ByteSource source, std::uint64_t max_bytes, std::size_t piece_bytes = 65536);

    /// Reads up to the end of the next BEGIN line. Returns nothing after the last block.
    ///
    /// It refuses a BEGIN or END line that belongs to no block, since a key or a revocation may
    /// have been lost with it, and a block that is commented out.
    std::optional<Label> next_block(std::optional<Kind> expected);
    /// A `ByteSource` of the block's payload. It has checked the checksum once it reports the end.
    [[nodiscard]] std::size_t read(std::span<std::uint8_t> out);
    /// Reads the rest of the text, so as to find any damage, and refuses another block.
    void finish();

    /// In place of `next_block`, returns the first block's kind, in any version, and checks
    /// nothing.
    [[nodiscard]] std::optional<Kind> first_kind();

    /// The number of the line, from 1, on which the latest block starts.
    [[nodiscard]] std::size_t line_of_block() const { return block_line_; }
    /// Whether the text is known to have several blocks.
    [[nodiscard]] bool has_several_blocks() const;
    /// The first line so far that has mail quoting, or that is outside the blocks and is neither
    /// blank nor a `#` comment.
    [[nodiscard]] std::optional<std::size_t> line_of_other_text() const { return other_line_; }
    /// Whether nothing but white space has been added to the blocks so far.
    [[nodiscard]] bool is_bare() const { return is_bare_; }

private:
    [[nodiscard]] std::string_view rest() const { return text_of(text_.view()).substr(used_); }
    /// Adds to `rest`. Returns false at the end of the text.
    bool read_text();
    /// Returns the length of the text before the next block.
    std::size_t find_block();
    void pass_outer_text(std::size_t size, bool block_follows);
    /// Passes over any filler, and returns the next character, or -1 at the end.
    int peek();
    /// Takes characters until they end in five dashes that follow something else.
    std::string take_boundary();
    void decode_more();

    TextStream stream_;
    std::uint64_t max_bytes_;
    std::uint64_t bytes_read_ = 0;
    std::size_t piece_bytes_;
    SecretBuffer text_;
    std::size_t used_ = 0;  // of `text_`

    std::size_t line_ = 1;
    std::size_t block_line_ = 0;
    std::size_t blocks_ = 0;
    std::optional<std::size_t> other_line_;
    bool is_bare_ = true;

    std::optional<Label> label_;  // of a block whose END line is still to come
    std::optional<Blake2b> checksum_;
    SecretBuffer digits_;
    SecretBuffer decoded_;
    std::size_t given_ = 0;  // of `decoded_`
    std::size_t ready_ = 0;  // how much of `decoded_` is payload, as opposed to perhaps checksum
};

struct Unarmored {
    Label label;
    SecretBuffer payload;
    std::size_t line;
};

/// Decodes a file that must hold exactly one block.
[[nodiscard]] Unarmored unarmor(const SecretBuffer& text, std::optional<Kind> expected);

/// Calls `use` with each of the file's blocks, and puts the block's line number before any error.
///
/// With an `expected` kind the blocks will be trusted, so a file of several may hold nothing else
/// but blank lines and comments. Otherwise a stranger's key that is quoted in a mail would count
/// too.
void unarmor_each(const SecretBuffer& text, std::optional<Kind> expected,
                  const std::function<void(const Unarmored&)>& use);

/// Given the first bytes of a file, returns the kind in its first block's label, in any version.
[[nodiscard]] std::optional<Kind> kind_at(const SecretBuffer& start);

/// Decodes strict base64, with padding. Returns how many bytes of `out` it filled, or nothing if
/// the text is invalid.
[[nodiscard]] std::optional<std::size_t> decode_base64(std::span<std::uint8_t> out,
                                                       std::string_view text);

}  // namespace fsig::detail
