#pragma once

#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "fsig/error.hpp"
#include "src/messages.hpp"

/// The functions through which the programs print for their user. Everything printed through here
/// is escaped, since file names, comments and errors can all hold a stranger's bytes. Lines also
/// pass through `screened`, which hides keys that were given as arguments.
namespace terminal {

/// What each line on standard error starts with.
inline std::string_view program_name = "fsig";

using fsig::escaped;
using fsig::is_utf_8;

void print_line(std::string_view line);
/// Returns false if standard error could not be written.
bool print_problem(std::string_view line);
/// If this is set, `print_problem` writes there too.
inline std::FILE* copy_of_problems = nullptr;
/// Prints text that we have formatted ourselves, such as a signature or JSON, with no escaping.
/// Returns false if the write failed.
bool print_verbatim(std::string_view text);

/// While this is true, a stream that takes nothing for a second, as a full pipe does, counts as
/// failed. Any thread may change it, even during a write.
void give_up_on_blocked_output(bool give_up);

/// A line on standard output.
template <class... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
    print_line(fmt::format(format, std::forward<Args>(args)...));
}

/// A line on standard error, after the program's name.
template <class... Args>
void complain(fmt::format_string<Args...> format, Args&&... args) {
    print_problem(fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void wrong_usage(fmt::format_string<Args...> format, Args&&... args) {
    throw fsig::Error(fsig::Errc::invalid_argument,
                      fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace terminal
