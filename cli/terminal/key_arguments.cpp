#include "cli/terminal/key_arguments.hpp"

#include <algorithm>
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "fsig/error.hpp"

namespace terminal {
namespace {

std::vector<std::string_view> withheld;

bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

/// The argument without the name of its flag, as in `--key=VALUE` or `-kVALUE`.
std::string_view value_of(std::string_view argument) {
    constexpr std::string_view in_names = "abcdefghijklmnopqrstuvwxyz-";
    if (argument == "-") return {};
    if (!argument.starts_with('-')) return argument;
    if (argument[1] != '-') return argument.substr(2);
    const std::size_t end = std::min(argument.find_first_not_of(in_names), argument.size());
    return argument.substr(argument.substr(end).starts_with('=') ? end + 1 : end);
}

/// Whether this is a flag with its value, as in `--period=1` or `-oout.sig`, and so cannot be a
/// later piece of the argument before it. A line of base64url can start with a dash, but has no
/// dot.
bool starts_a_new_value(std::string_view argument) {
    if (argument.size() < 3 || argument[0] != '-') return false;
    if (argument[1] != '-') return contains(argument, ".");
    const std::size_t value_start = argument.size() - value_of(argument).size();
    return argument[2] != '-' && argument[value_start - 1] == '=';
}

/// Checks whether adjacent arguments, none of which names a file, look like key material when they
/// are joined.
void screen_together(const std::vector<std::string_view>& values) {
    std::string joined;
    for (const std::string_view value : values)
        joined.append(joined.empty() ? "" : " ").append(value);
    if (!fsig::looks_like_key_material(joined)) return;
    withheld.insert(withheld.end(), values.begin(), values.end());
    for (const char* label :
         {"FSIG SECRET KEY", "FSIG RATCHET V", "PRIVATE KEY-----", "SigningKey_"}) {
        if (contains(joined, label))
            throw fsig::Error(fsig::Errc::invalid_argument, fsig::key_given_as_argument);
    }
}

}  // namespace

void screen_arguments(std::span<const char* const> arguments) {
    std::vector<std::string_view> neighbours;
    for (const char* argument : arguments) {
        const std::string_view value = value_of(argument);
        if (starts_a_new_value(argument)) screen_together(std::exchange(neighbours, {}));
        if (std::error_code ignored; value.empty() || std::filesystem::exists(value, ignored)) {
            screen_together(std::exchange(neighbours, {}));
        } else {
            neighbours.push_back(value);
        }
    }
    screen_together(neighbours);
}

std::string_view screened(std::string_view text) {
    // A message may hold an argument in a changed form, such as an absolute path.
    const bool repeats =
        std::ranges::any_of(withheld, [&](auto value) { return contains(text, value); }) ||
        (!withheld.empty() && fsig::looks_like_key_material(text));
    return repeats ? fsig::key_given_as_argument : text;
}

}  // namespace terminal
