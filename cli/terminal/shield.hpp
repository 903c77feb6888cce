#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

/// Protects arguments that the CLI11 parser would misread. It splits [a,b] in two, treats ++, %%
/// and {} as markers, gives an empty --flag= the next argument as its value, and honours -- only
/// before the first file. To fsig these are file names and text, so each gets a NUL byte, which no
/// real argument holds, and `unshielded` removes it after parsing.
namespace terminal {

/// `valued` holds the names of the flags that take a value.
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
