#include "cli/terminal/key_arguments.hpp"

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

}  // namespace

void screen_arguments(std::span<const char* const> arguments) {
    std::string not_files;
    bool follows_a_line = false;
    for (const std::string_view argument : arguments) {
        const std::string_view value = value_of(argument);
        // The last line of a key is too short to be told from a name, except by its place.
        const bool may_be_last_line = std::exchange(follows_a_line, false) && value.size() >= 4 &&
                                      argument.find_first_of("-.") == argument.npos;
        if (std::error_code ignored; std::filesystem::exists(value, ignored)) continue;
        not_files.append(value).append(" ");
        if (std::string shown = fsig::quotable(value); shown != value) {
            withheld.emplace_back(value, std::move(shown));
            follows_a_line = true;
        } else if (may_be_last_line) {
            withheld.emplace_back(value, fsig::not_shown(value));
        }
    }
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
