#pragma once

#include <CLI/CLI.hpp>

#include "cli/terminal/json.hpp"
#include "fsig/runtime.hpp"

namespace terminal {

/// A command's declarations, and those of its subcommands.
inline Json declarations_of(const CLI::App& command) {
    Json flags = Json::array();
    for (const CLI::Option* option : command.get_options()) {
        if (option->get_group().empty()) continue;
        Json names = Json::array();
        for (const std::string& name : option->get_snames()) names.push_back("-" + name);
        for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
        flags.push_back({{"names", names},
                         {"value", names.empty() ? option->get_name() : option->get_type_name()},
                         {"required", option->get_required()},
                         {"repeats", option->get_expected_max() > 1},
                         {"text", option->get_description()}});
    }
    Json children = Json::array();
    for (const CLI::App* child : command.get_subcommands({}))
        children.push_back(declarations_of(*child));
    return {{"name", command.get_name()},
            {"summary", command.get_description()},
            {"footer", command.get_footer()},
            {"flags", flags},
            {"children", children}};
}

/// Adds --version, and the hidden flag from which the build makes manual pages and completions.
inline void add_program_flags(CLI::App& program) {
    program.set_version_flag("--version", program.get_name() + " " + std::string(fsig::version()));
    program
        .add_flag_callback(
            "--declarations",
            [&] { throw CLI::CallForVersion(json_text(declarations_of(program), -1), 0); })
        ->group("");
}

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
