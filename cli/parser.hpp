#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <functional>
#include <map>

#include "cli/terminal/help.hpp"
#include "cli/terminal/report.hpp"
#include "cli/terminal/shield.hpp"
#include "cli/terminal/values.hpp"
#include "fsig/runtime.hpp"

namespace cli {

/// Our use of CLI11: commands that each run an action, and values that arrive as they were typed.
class Parser {
public:
    Exit run(int argc, const char* const* argv) {
        std::vector<std::string> reversed = shielded(
            std::span(argv, static_cast<std::size_t>(argc)).subspan(argc > 0 ? 1 : 0), valued_);
        std::ranges::reverse(reversed);
        if (!reversed.empty() && reversed.back() == "help") {
            reversed.pop_back();
            reversed.insert(reversed.begin(), "--help");
        }
        try {
            app_.parse(reversed);
        } catch (const CLI::Success& request) {
            answer(app_, request);
            return Exit::done;
        } catch (const CLI::ParseError& error) {
            // A mistyped flag also leaves a required one missing, but it is the cause.
            const auto strays = app_.remaining(true);
            wrong_usage("{}; see `{} --help`",
                        strays.empty() ? unshielded(error.what())
                                       : "did not expect '" + unshielded(strays.front()) + "'",
                        typed().second);
        }
        const auto [command, words] = typed();
        const auto action = actions_.find(command);
        if (action == actions_.end()) wrong_usage("no command given; see `{} --help`", words);
        if (threads_) fsig::set_threads(parse_small_number("--threads", *threads_));
        if (backend_) fsig::set_backend(*backend_);
        return action->second();
    }

protected:
    CLI::App& command(CLI::App& parent, const char* name, const char* summary, const char* examples,
                      std::function<Exit()> action) {
        CLI::App& added = *parent.add_subcommand(name, summary);
        added.footer(std::string("Examples:\n") + examples);
        actions_[&added] = std::move(action);
        value(added, "--threads", "N", threads_, "Use at most N threads (default: all cores)")
            ->group("Speed");
        value(added, "--backend", "NAME", backend_,
              "portable, avx2 or avx512-ifma (default: the fastest here)")
            ->group("Speed");
        return added;
    }

    template <class Target>
    CLI::Option* value(CLI::App& command, const char* flag, const char* type, Target& target,
                       const char* help) {
        CLI::Option* option = command.add_option_function<std::string>(
            flag, [&target](const std::string& text) { target = unshielded(text); }, help);
        return takes_value(option, type);
    }

    /// A flag that may be repeated.
    CLI::Option* values(CLI::App& command, const char* flag, const char* type,
                        std::vector<std::string>& target, const char* help) {
        return takes_value(
            command.add_option_function<std::vector<std::string>>(flag, append_to(target), help)
                ->allow_extra_args(false),
            type);
    }

    static void files(CLI::App& command, const char* name, std::vector<std::string>& target,
                      const char* help) {
        command.add_option_function<std::vector<std::string>>(name, append_to(target), help)
            ->type_name("")
            ->required();
    }

    CLI::App app_{"Forward-secure signatures: a stolen key can't sign the past.", "fsig"};

private:
    /// The innermost command that was typed, and the words that name it.
    [[nodiscard]] std::pair<const CLI::App*, std::string> typed() const {
        const CLI::App* command = &app_;
        std::string words = "fsig";
        while (!command->get_subcommands().empty()) {
            command = command->get_subcommands().front();
            words += " " + command->get_name();
        }
        return {command, words};
    }

    CLI::Option* takes_value(CLI::Option* option, const char* type) {
        for (const std::string& name : option->get_snames()) valued_.insert("-" + name);
        for (const std::string& name : option->get_lnames()) valued_.insert("--" + name);
        return option->type_name(type);
    }

    static std::function<void(const std::vector<std::string>&)> append_to(
        std::vector<std::string>& target) {
        return [&target](const std::vector<std::string>& texts) {
            for (const std::string& text : texts) target.push_back(unshielded(text));
        };
    }

    std::map<const CLI::App*, std::function<Exit()>> actions_;
    std::set<std::string> valued_;
    Flag threads_;
    Flag backend_;
};

}  // namespace cli
