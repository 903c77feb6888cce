#include <sys/stat.h>

#include <algorithm>
#include <climits>

#include "fsig/error.hpp"

// Heuristics that keep secret keys out of error messages. A key can be written in any encoding, so
// they look for encoded data of a key's length, and not for our own format. Hexadecimal digests of
// up to 512 bits do not count as keys, since files are often named after them.
namespace fsig {
namespace {

constexpr std::string_view small_letters = "abcdefghijklmnopqrstuvwxyz";
constexpr std::string_view capitals = "ABCDEFGHIJKLMNOPQRSTUVWXYZ";
constexpr std::string_view decimal_digits = "0123456789";
constexpr std::size_t longest_digest_digits = 128;

bool is_in(std::string_view set, char c) {
    return set.find(c) != std::string_view::npos;
}

bool is_letter_or_digit(char c) {
    return is_in(small_letters, c) || is_in(capitals, c) || is_in(decimal_digits, c);
}

/// Whether `test` holds for any run of characters that `belongs` accepts. Those in `skipped` are
/// left out of a run, and do not end it.
bool any_run(std::string_view text, auto belongs, std::string_view skipped, auto test) {
    std::string run;
    for (const char c : text) {
        if (is_in(skipped, c)) continue;
        if (belongs(c)) {
            run += c;
        } else {
            if (test(run)) return true;
            run.clear();
        }
    }
    return test(run);
}

/// Looks for one long word of hexadecimal, base32 or bech32. Cardano's shortest keys are recognised
/// by their prefix.
bool has_long_word(std::string_view text) {
    return any_run(text, is_letter_or_digit, "", [](std::string_view word) {
        return (word.size() > longest_digest_digits &&
                word.find_first_of(decimal_digits) != std::string::npos) ||
               (word.size() == 68 && word.starts_with("5820")) ||
               (word.size() > 58 && word.starts_with("sk1"));
    });
}

/// Looks for a list of bytes in hexadecimal or decimal, as found in dumps and source code.
bool has_list_of_bytes(std::string_view text) {
    return any_run(
        text, [](char c) { return is_in(decimal_digits, c) || is_in("abcdefABCDEF", c); },
        " \t,:%\\xn", [](std::string_view run) { return run.size() > longest_digest_digits; });
}

/// Whether `part`, which has 40 characters, looks like random base64. Sort characters into upper
/// case, lower case and other. In random base64, two adjacent pairs in three differ in kind, and
/// two characters in five are lower case. Words, even in CamelCase, change kind less often and are
/// mostly lower case.
bool is_random_base64(std::string_view part) {
    const auto sort = [](char c) {
        return is_in(small_letters, c) ? 0 : is_in(capitals, c) ? 1 : 2;
    };
    std::size_t changes = 0;
    for (std::size_t i = 1; i < part.size(); ++i)
        changes += sort(part[i]) != sort(part[i - 1]) ? 1U : 0U;
    const auto in_lower_case = std::ranges::count(part, 0, sort);
    return changes >= 18 && in_lower_case >= 6 && in_lower_case <= 24 &&
           std::ranges::count(part, 1, sort) >= 6;
}

/// Looks for about one line of base64, or more. A key's fields hold runs of zeros, so only a part
/// of the text needs to look random.
bool has_base64(std::string_view text) {
    constexpr std::size_t shortest = 60;
    constexpr std::size_t part = 40;
    return any_run(
        text, [](char c) { return is_letter_or_digit(c) || is_in("+/=_-", c); }, " \t\r\n%\\>",
        [](std::string_view run) {
            for (std::size_t at = 0; run.size() >= shortest && at + part <= run.size(); ++at) {
                if (is_random_base64(run.substr(at, part))) return true;
            }
            return false;
        });
}

bool is_encoded_data(std::string_view text) {
    const bool is_a_file_of_lines = text.size() > 100 && std::ranges::count(text, '\n') >= 2;
    // A ratchet file is binary, and the shell drops its zero bytes, so no other test is sure to
    // find it.
    const bool is_a_ratchet_file =
        text.size() > 60 && text.find("FSIG RATCHET V") != std::string::npos;
    return is_a_file_of_lines || is_a_ratchet_file || has_long_word(text) ||
           has_list_of_bytes(text) || has_base64(text);
}

/// The rest of `text` after its longest prefix that names an existing file or folder.
std::string_view beyond_existing_files(std::string_view text) {
    for (std::size_t end = std::min<std::size_t>(text.size(), PATH_MAX); end > 0; --end) {
        struct stat status {};
        if ((end == text.size() || is_in("/.", text[end])) &&
            lstat(std::string(text.substr(0, end)).c_str(), &status) == 0)
            return text.substr(end);
    }
    return text;
}

}  // namespace

bool looks_like_key_material(std::string_view text) {
    return is_encoded_data(text) && is_encoded_data(beyond_existing_files(text));
}

}  // namespace fsig
