#include "schemes/name.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

#include "fsig/scheme_name.hpp"
#include "src/fail.hpp"

namespace fsig::detail {
namespace {

class Parser {
public:
    explicit Parser(std::string_view text) : text_(text) {}

    Name whole() {
        Name result = name(1);
        if (at_ != text_.size()) expected("the end");
        return result;
    }

private:
    Name name(unsigned depth) {
        if (depth > max_scheme_name_depth) {
            fail(Errc::invalid_argument, "the scheme's name is nested more than {} deep",
                 max_scheme_name_depth);
        }
        skip(" ");
        const std::size_t position = at_ + 1;
        // No scheme's name has capitals or underscores. They are accepted here so that the error
        // can suggest the nearest real name.
        constexpr std::string_view letters =
            "abcdefghijklmnopqrstuvwxyz0123456789-ABCDEFGHIJKLMNOPQRSTUVWXYZ_";
        Name result{std::string(skip(letters)), {}, position};
        if (result.word.empty()) expected("a name or a number");
        if (take('(')) {
            do {
                result.arguments.push_back(name(depth + 1));
            } while (take(','));
            if (!take(')')) expected("',' or ')'");
        }
        skip(" ");
        return result;
    }

    std::string_view skip(std::string_view characters) {
        const std::size_t start = at_;
        at_ = std::min(text_.find_first_not_of(characters, at_), text_.size());
        return text_.substr(start, at_ - start);
    }

    bool take(char wanted) {
        skip(" ");
        if (at_ == text_.size() || text_[at_] != wanted) return false;
        ++at_;
        return true;
    }

    [[noreturn]] void expected(std::string_view what) const {
        fail(Errc::invalid_argument, "in the scheme's name '{}', expected {} at character {}",
             text_, what, at_ + 1);
    }

    std::string_view text_;
    std::size_t at_ = 0;
};

/// The Levenshtein distance, ignoring the case of `typed`. `right` must be in lower case.
std::size_t edit_distance(std::string_view typed, std::string_view right) {
    std::vector<std::size_t> row(right.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char c : typed) {
        const char lower = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j < row.size(); ++j) {
            const std::size_t changed = diagonal + (lower == right[j - 1] ? 0 : 1);
            diagonal = std::exchange(row[j], std::min({changed, row[j] + 1, row[j - 1] + 1}));
        }
    }
    return row.back();
}

}  // namespace

std::string nearest_word(std::string_view word, const std::vector<std::string>& words) {
    // A word that was only cut short, as in "rsa" or "ecdsa", is nearer than any misspelling.
    return *std::ranges::min_element(words, {}, [&](const std::string& right) {
        return std::pair{!right.starts_with(word), edit_distance(word, right)};
    });
}

std::optional<std::uint64_t> Name::number() const {
    std::uint64_t value = 0;
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data(), end, value);
    if (error != std::errc{} || stop != end || !arguments.empty()) return std::nullopt;
    return value;
}

Name Name::parse(std::string_view text) {
    if (text.size() > max_scheme_name_bytes) {
        fail(Errc::invalid_argument, "the scheme's name has {} bytes; the limit is {}", text.size(),
             max_scheme_name_bytes);
    }
    return Parser(text).whole();
}

}  // namespace fsig::detail
