#include "cli/terminal/key_arguments.hpp"

#include <algorithm>
#include <filesystem>
#include <utility>
#include <vector>

#include "fsig/error.hpp"
#include "src/messages.hpp"

namespace terminal {
namespace {

/// Each argument that must not be printed, and what stands for it.
std::vector<std::pair<std::string_view, std::string>> withheld;

/// The argument without the name of its flag, as in `--key=VALUE` or `-kVALUE`.
std::string_view value_of(std::string_view argument) {
    if (argument.size() < 2 || argument[0] != '-') return argument;
    if (argument[1] != '-') return argument.substr(2);
    const std::size_t end = argument.find_first_not_of("abcdefghijklmnopqrstuvwxyz-");
    return end != argument.npos && argument[end] == '=' ? argument.substr(end + 1) : argument;
}

/// Whether an argument could be a line of base64 or hexadecimal, or a mail's quoting between two.
bool may_be_a_line(std::string_view argument) {
    return std::ranges::all_of(argument, [](unsigned char c) {
        return std::isalnum(c) != 0 ||
               std::string_view("+/=>").find(static_cast<char>(c)) != std::string::npos;
    });
}

/// The lines of a wrapped key may each be short enough to pass, so they are judged as one.
void screen_together(const std::vector<std::string_view>& lines) {
    std::string joined;
    for (const std::string_view line : lines) joined += line;
    std::erase(joined, '>');
    if (fsig::quotable(joined) == joined) return;
    for (const std::string_view line : lines) {
        if (line.size() >= 4) withheld.emplace_back(line, fsig::not_shown(line));
    }
}

}  // namespace

void screen_arguments(std::span<const char* const> arguments) {
    std::string not_files;
    std::vector<std::string_view> lines;
    for (const std::string_view argument : arguments) {
        const std::string_view value = value_of(argument);
        std::error_code ignored;
        const bool is_file = std::filesystem::exists(value, ignored);
        if (is_file || !may_be_a_line(argument)) screen_together(std::exchange(lines, {}));
        if (is_file) continue;
        not_files.append(value).append(" ");
        // A command's own words are short, and start no key.
        if (may_be_a_line(value) && (!lines.empty() || value.size() >= 16)) lines.push_back(value);
        if (std::string shown = fsig::quotable(value); shown != value)
            withheld.emplace_back(value, std::move(shown));
    }
    screen_together(lines);
    if (fsig::has_secret_label(not_files))
        throw fsig::Error(fsig::Errc::invalid_argument,
                          "did not expect " + fsig::not_shown(not_files));
}

std::string screened(std::string_view text) {
    std::string out(text);
    for (const auto& [value, shown] : withheld) {
        for (auto at = out.find(value); at != out.npos; at = out.find(value, at + shown.size()))
            out.replace(at, value.size(), shown);
    }
    return out;
}

}  // namespace terminal
