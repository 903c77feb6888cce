#pragma once

#include <CLI/CLI.hpp>

#include "cli/terminal/report.hpp"

namespace terminal {

/// Answers --help or --version. The footers hold examples and tables, which some versions of CLI11
/// would reflow as prose, so we print them ourselves.
inline void answer(CLI::App& program, const CLI::Success& request) {
    CLI::App* command = &program;
    while (!command->get_subcommands().empty()) command = command->get_subcommands().front();
    const std::string footer = command->get_footer();
    command->footer("");
    std::ostringstream out;
    program.exit(request, out);
    std::string text = out.str();
    text.erase(text.find_last_not_of(" \n") + 1);
    if (request.get_name() == "CallForHelp" && !footer.empty()) text += "\n\n" + footer;
    print_verbatim(text + "\n");
}

}  // namespace terminal
