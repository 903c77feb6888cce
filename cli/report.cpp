#include "report.hpp"

#include <algorithm>
#include <array>
#include <cstdio>

#include "fsig/secret.hpp"

namespace cli {
namespace {

struct Character {
    char32_t code;
    std::size_t bytes;  // 0 if the text does not start with UTF-8
};

Character first_character(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text[0]);
    if (lead < 0x80) return {lead, 1};
    const std::size_t bytes = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc2 || lead > 0xf4 || text.size() < bytes) return {lead, 0};
    char32_t code = lead & (0x7fU >> bytes);
    for (const char c : text.substr(1, bytes - 1)) {
        const auto next = static_cast<unsigned char>(c);
        if ((next & 0xc0) != 0x80) return {lead, 0};
        code = code << 6 | (next & 0x3fU);
    }
    constexpr std::array<char32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
    if (code < least[bytes] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return {lead, 0};
    return {code, bytes};
}

bool deceptive(char32_t code) {
    constexpr std::array<std::pair<char32_t, char32_t>, 9> ranges{{{0x80, 0x9f},
                                                                   {0x61c, 0x61c},
                                                                   {0x200b, 0x200b},
                                                                   {0x200e, 0x200f},
                                                                   {0x2028, 0x202e},
                                                                   {0x2060, 0x206f},
                                                                   {0xfeff, 0xfeff},
                                                                   {0xfff9, 0xfffb},
                                                                   {0xe0000, 0xe007f}}};
    return std::ranges::any_of(
        ranges, [code](auto range) { return range.first <= code && code <= range.second; });
}

bool write_to(std::FILE* stream, std::string_view text) {
    // A failure also stays in the stream's error flag, which main looks at.
    return std::fwrite(text.data(), 1, text.size(), stream) == text.size() &&
           std::fflush(stream) == 0;
}

}  // namespace

Exit first_of(Exit a, Exit b) {
    return a == Exit::done || b == Exit::done ? std::max(a, b) : std::min(a, b);
}

std::string escaped(std::string_view text) {
    std::string out;
    while (!text.empty()) {
        const auto [code, bytes] = first_character(text);
        const auto number = static_cast<std::uint32_t>(code);
        if (const auto at = std::u32string_view(U"\\\n\r\t").find(code); at != std::string::npos) {
            out += {'\\', std::string_view("\\nrt")[at]};
        } else if (bytes == 0 || code < 0x20 || code == 0x7f) {
            out += fmt::format("\\x{:02x}", number);
        } else if (deceptive(code)) {
            out += fmt::format("\\u{{{:x}}}", number);
        } else {
            out += text.substr(0, bytes);
        }
        text.remove_prefix(std::max<std::size_t>(bytes, 1));
    }
    return out;
}

void print_line(std::string_view line) {
    write_to(stdout, escaped(line) + "\n");
}

void print_problem(std::string_view line) {
    write_to(stderr, std::string(program_name) + ": " + escaped(line) + "\n");
}

bool print_verbatim(std::string_view text) {
    return write_to(stdout, text);
}

Exit report(const fsig::Error& error) {
    using fsig::Errc;
    std::string_view hint;
    Exit exit = Exit::bad_input;
    switch (error.code()) {
    case Errc::exists:
        hint = "; give --force to replace it";
        break;
    case Errc::weak:
        hint = "; give --allow-weak if this is only an experiment";
        break;
    case Errc::out_of_range:
        hint = "; to erase the key, give --to end";
        break;
    case Errc::too_far:
        hint = "; give --yes if that is meant";
        exit = Exit::key_refuses;
        break;
    case Errc::key_spent:
    case Errc::period_passed:
    case Errc::key_in_use:
    case Errc::wrong_use:
    case Errc::clock_behind:
    case Errc::rolled_back:
        exit = Exit::key_refuses;
        break;
    default:
        break;
    }
    complain("{}{}", error.what(), hint);
    return exit;
}

void warn_if_memory_unlocked() {
    static bool warned = false;
    if (fsig::secret_memory_locked() || std::exchange(warned, true)) return;
    complain("warning: memory could not be locked, so secrets may reach swap; raise `ulimit -l`");
}

}  // namespace cli
