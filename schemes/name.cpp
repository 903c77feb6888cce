#include "schemes/name.hpp"

#include <algorithm>
#include <charconv>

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
        Name result{std::string(skip("abcdefghijklmnopqrstuvwxyz0123456789-")), {}};
        if (result.word.empty()) expected("a lower-case name or a number");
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

}  // namespace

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
