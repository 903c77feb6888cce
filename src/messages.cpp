#include "src/messages.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <climits>

#include "src/fail.hpp"

namespace fsig {

namespace {

constexpr std::string_view letters_and_digits =
    "0123456789abcdefABCDEFghijklmnopqrstuvwxyzGHIJKLMNOPQRSTUVWXYZ";

bool has_line_of_base64(std::string_view text) {
    for (std::size_t run = 0; !text.empty();) {
        const std::string_view word = text.substr(0, text.find_first_not_of(letters_and_digits));
        const bool is_hash = (word.size() == 64 || word.size() == 128) &&
                             word.find_first_not_of(letters_and_digits.substr(0, 22)) == word.npos;
        run = is_hash ? 0 : run + word.size();
        if (run >= 60) return true;
        text.remove_prefix(word.size());
        run = text.starts_with('/') || text.starts_with('+') || text.starts_with('=') ? run + 1 : 0;
        if (run >= 60) return true;
        text.remove_prefix(text.empty() ? 0 : 1);
    }
    return false;
}

bool may_be_a_key(std::string_view text) {
    return text.size() > 150 || has_secret_label(text) || has_line_of_base64(text);
}

/// The longest start of `text` that names a file or a folder.
std::string_view existing_start(std::string_view text) {
    for (std::size_t end = std::min<std::size_t>(text.size(), PATH_MAX); end > 0; --end) {
        struct stat status {};
        if ((end == text.size() || text[end] == '/' || text[end] == '.') &&
            lstat(std::string(text.substr(0, end)).c_str(), &status) == 0)
            return text.substr(0, end);
    }
    return {};
}

}  // namespace

bool has_secret_label(std::string_view text) {
    return std::ranges::any_of(
        std::array{"FSIG SECRET KEY", "FSIGSECRETKEY", "FSIG RATCHET V", "FSIG RATCHET STORE",
                   "PRIVATE KEY-----", "SigningKey_ed25519", "kes_sk1"},
        [&](const char* label) { return text.find(label) != std::string::npos; });
}

std::string quotable(std::string_view text) {
    if (!may_be_a_key(text)) return std::string(text);
    const std::string_view start = existing_start(text);
    const std::string_view rest = text.substr(start.size());
    if (!may_be_a_key(rest)) return std::string(text);
    return start.empty() ? not_shown(rest)
                         : std::string(start) + rest[0] + not_shown(rest.substr(1));
}

std::string not_shown(std::string_view text) {
    if (!has_secret_label(text))
        return detail::formatted("({} bytes, not shown in case they are a key)", text.size());
    return "(a secret key, not shown; a file's name is wanted, not its contents, so count that key "
           "as exposed and replace it)";
}

std::string shell_word(const std::string& file) {
    std::string word = file.starts_with('-') ? "./" : "";
    if (file.find_first_not_of(std::string(letters_and_digits) + "/._-") == std::string::npos)
        return word + file;
    for (const char c : file) word += c == '\'' ? R"('"'"')" : std::string(1, c);
    return "'" + word + "'";
}

std::string detail::formatted_from(fmt::string_view format, fmt::format_args args) {
    return fmt::vformat(format, args);
}

void rethrow_with_context(std::string_view subject, const Error& error) {
    detail::fail(error.code(), "{}: {}", subject, error.what());
}

std::string describe_seconds(double seconds) {
    constexpr double day = 86400;
    if (seconds >= 730 * day) return detail::formatted("{:.3g} years", seconds / (365.25 * day));
    if (seconds >= day) return detail::formatted("{:.3g} days", seconds / day);
    if (seconds >= 3600) return detail::formatted("{:.3g} h", seconds / 3600);
    if (seconds >= 600) return detail::formatted("{:.3g} min", seconds / 60);
    if (seconds >= 0.9995) return detail::formatted("{:.3g} s", seconds);
    if (seconds >= 0.9995e-3) return detail::formatted("{:.3g} ms", seconds * 1e3);
    return detail::formatted("{:.3g} us", seconds * 1e6);
}

}  // namespace fsig
