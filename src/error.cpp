#include "src/fail.hpp"

namespace fsig {

void rethrow_with_context(std::string_view subject, const Error& error) {
    detail::fail(error.code(), "{}: {}", subject, error.what());
}

}  // namespace fsig

std::string fsig::shell_word(const std::string& file) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._-";
    std::string word = file.starts_with('-') ? "./" : "";
    if (file.find_first_not_of(plain) == std::string::npos) return word + file;
    for (const char c : file) word += c == '\'' ? R"('"'"')" : std::string(1, c);
    return "'" + word + "'";
}
