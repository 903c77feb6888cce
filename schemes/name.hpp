#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fsig::detail {

/// A scheme's name as a tree: a word or a number, then perhaps arguments in brackets.
struct Name {
    std::string word;
    std::vector<Name> arguments;
    std::size_t position;  ///< where the word starts in the text, counting from 1

    /// The word as a number, if it is one.
    [[nodiscard]] std::optional<std::uint64_t> number() const;

    /// Spaces may stand between the parts. Errors: `invalid_argument`, with the position.
    [[nodiscard]] static Name parse(std::string_view text);
};

/// The word in `words` that is closest to `word` by edit distance, ignoring case.
[[nodiscard]] std::string nearest_word(std::string_view word,
                                       const std::vector<std::string>& words);

}  // namespace fsig::detail
