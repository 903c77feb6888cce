#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "cli/shared/exit.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/report.hpp"
#include "cli/terminal/values.hpp"
#include "formats/helpers.hpp"
#include "fsig/fsig.hpp"
#include "keys/store/helpers.hpp"

namespace cli {

using namespace terminal;

/// What the user typed for a flag, unchanged. These refer into a `FlagSet`, and get their values
/// when the command line is parsed.
using Toggle = const bool&;
using Text = const std::string&;
using OptionalText = const std::optional<std::string>&;
using Texts = const std::vector<std::string>&;

struct FlagRules {
    bool is_required = false;
    /// The flags that are refused together with this one.
    std::initializer_list<const char*> excludes{};
    /// The value of a `Text` that is not given.
    const char* fallback = "";
};

inline constexpr FlagRules required{.is_required = true};

struct Flag {
    const char* names;  ///< as in "-o,--output"
    const char* type;   ///< the word that stands for the value in the help
    const char* help;
    bool is_required;
    std::vector<const char*> excludes;
    std::variant<bool, std::string, std::optional<std::string>, std::vector<std::string>> value;
    const char* heading = nullptr;
};

/// The flags of one command, in the order of its help. Each method adds one.
struct FlagSet {
    std::deque<Flag> all;

    Toggle toggle(const char* names, const char* help, FlagRules rules = {}) {
        return add(names, "", help, rules, false);
    }
    Text text(const char* names, const char* type, const char* help, FlagRules rules = {}) {
        return add(names, type, help, rules, std::string(rules.fallback));
    }
    OptionalText value(const char* names, const char* type, const char* help,
                       FlagRules rules = {}) {
        return add(names, type, help, rules, std::optional<std::string>());
    }
    /// A flag that may be repeated.
    Texts values(const char* names, const char* type, const char* help, FlagRules rules = {}) {
        return add(names, type, help, rules, std::vector<std::string>());
    }
    /// An argument that is not a flag, such as a file's name.
    Text argument(const char* name, const char* help, FlagRules rules = {}) {
        return text(name, "", help, rules);
    }
    /// Like `argument`, but takes one or more values.
    Texts arguments(const char* name, const char* help, FlagRules rules = {}) {
        return values(name, "", help, rules);
    }
    Toggle json() { return toggle("--json", "Print the result as JSON"); }

    /// Lists the flags from `first` to `last` under a heading, and refuses each of them together
    /// with any of `excludes`.
    void group(std::string_view first, std::string_view last, const char* heading,
               std::initializer_list<const char*> excludes = {}) {
        bool is_inside = false;
        for (Flag& flag : all) {
            is_inside = is_inside || flag.names == first;
            if (!is_inside) continue;
            flag.heading = heading;
            flag.excludes.insert(flag.excludes.end(), excludes);
            if (flag.names == last) return;
        }
    }

private:
    template <class Value>
    const Value& add(const char* names, const char* type, const char* help, FlagRules rules,
                     Value initial) {
        all.push_back({names, type, help, rules.is_required, rules.excludes, std::move(initial)});
        return std::get<Value>(all.back().value);
    }
};

/// One of fsig's commands. Each flag is a member, which adds itself to `flags` in its initializer.
struct Command {
    FlagSet flags;
    OptionalText threads =
        flags.value("--threads", "N", "Use at most N threads (default: all cores)");
    OptionalText backend =
        flags.value("--backend", "NAME",
                    "The arithmetic: portable, avx2 or avx512-ifma (default: the fastest)");

    Command() { flags.group("--threads", "--backend", "Speed"); }
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;
    virtual ~Command() = default;

    [[nodiscard]] virtual Exit run() const = 0;
};

struct Help {
    const char* name;
    const char* summary;
    /// Example lines, and then any notes. It is printed exactly as it is written.
    const char* examples;
    /// Makes any text that follows them.
    std::string (*appendix)() = nullptr;
};

struct CommandEntry {
    Help help;
    std::unique_ptr<Command> (*make)();
};

template <class Kind>
constexpr CommandEntry entry_for() noexcept {
    return {Kind::help, []() -> std::unique_ptr<Command> { return std::make_unique<Kind>(); }};
}

}  // namespace cli
