#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

/// CLI11 has its own readings of some arguments: [a,b] is two, ++, %% and {} are marks, --flag=
/// takes the next one for its value, and -- works only before the first file. To us they are file
/// names and text, so they pass through it with a NUL added, which no real argument holds.
namespace terminal {

/// `valued` is the flags that take a value.
[[nodiscard]] inline std::vector<std::string> shielded(std::span<const char* const> arguments,
                                                       const std::set<std::string>& valued) {
    std::vector<std::string> out;
    bool only_files = false;
    bool is_value = false;
    for (const std::string argument : arguments) {
        const bool is_text = only_files || is_value || argument.starts_with('[') ||
                             argument == "++" || argument == "%%" || argument == "{}";
        is_value = !is_text && valued.contains(argument);
        if (is_text) {
            out.push_back('\0' + argument);
        } else if (argument == "--") {
            only_files = true;
        } else if (const auto at = argument.find('=');
                   argument.starts_with("--") && at != std::string::npos) {
            out.push_back(std::string(argument).insert(at + 1, 1, '\0'));
        } else {
            out.push_back(argument);
        }
    }
    return out;
}

[[nodiscard]] inline std::string unshielded(std::string argument) {
    std::erase(argument, '\0');
    return argument;
}

}  // namespace terminal
