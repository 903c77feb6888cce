#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "fsig/secret.hpp"

namespace fsig::detail {

/// How a BEGIN line starts, once its white space is gone.
inline constexpr std::string_view begin_mark = "-----BEGINFSIG";

/// How many bytes of filler `text` starts with. *Filler* may come between any two characters of a
/// block: a line end, real or written with a backslash, or the mark of mail quoting. No base64
/// digit is one of those.
[[nodiscard]] std::size_t filler_at(std::string_view text);

/// A file as someone pasted it: *blocks*, each from a BEGIN FSIG line to its END line, and perhaps
/// other text around them. This finds the blocks, and knows nothing of what they hold.
class PastedText {
public:
    /// Errors: `malformed` for damaged UTF-16.
    explicit PastedText(SecretBuffer saved);

    [[nodiscard]] std::size_t count() const { return blocks_.size(); }
    [[nodiscard]] bool is_blank() const;

    /// A block without white space, mail quoting or line ends that are written as `\n`. One that
    /// has lost its END line runs to the next block, or to the end of the file.
    [[nodiscard]] SecretBuffer block(std::size_t number) const;
    /// The number of the line, from 1, on which that block starts.
    [[nodiscard]] std::size_t line_of_block(std::size_t number) const {
        return line_of(blocks_[number]);
    }

    /// Refuses a BEGIN or END line that belongs to no block, since a key or a revocation may have
    /// been lost with it, and a block that is commented out. Errors: `malformed`.
    void check_nothing_is_skipped() const;

    /// The number of a line that has mail quoting (`>`), or that is outside the blocks and is
    /// neither blank nor a `#` comment. Returns nothing if there is no such line.
    [[nodiscard]] std::optional<std::size_t> line_of_other_text() const;

    /// Whether the file is its first block, with nothing added but white space.
    [[nodiscard]] bool is_bare() const;

private:
    [[nodiscard]] std::size_t line_of(std::string_view part) const;
    /// Calls `use` with each line, or part of a line, that is outside the blocks.
    template <class Use>
    void for_each_outer_line(Use use) const;

    SecretBuffer text_;  // with no white space but LF
    std::vector<std::string_view> blocks_;
};

}  // namespace fsig::detail
