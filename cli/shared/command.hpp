#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "cli/shared/exit.hpp"
#include "cli/terminal/progress_bar.hpp"
#include "cli/terminal/report.hpp"
#include "cli/terminal/values.hpp"
#include "formats/helpers.hpp"
#include "fsig/fsig.hpp"
#include "keys/store/helpers.hpp"

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace cli {

using namespace terminal;

/// A flag that has been added to a command. Its methods add rules for that flag.
class DeclaredFlag {
public:
    explicit DeclaredFlag(CLI::Option* option) : option_(option) {}

    void required() const;
    /// Lists it in the help under this heading.
    void show_under(const char* heading) const;
    /// Refuses it together with any of `others`.
    void excludes(std::initializer_list<DeclaredFlag> others) const;

private:
    CLI::Option* option_;
};

/// The flags of one command. Each stores what the user typed in `target`, unchanged.
///
/// `names` is like "-o,--output". `type` is the word that stands for the value in the help.
class FlagSet {
public:
    /// The names of the flags that take a value are added to `valued`.
    FlagSet(CLI::App& command, std::set<std::string>& valued)
        : command_(command), valued_(valued) {}

    DeclaredFlag value(const char* names, const char* type, std::string& target, const char* help);
    DeclaredFlag value(const char* names, const char* type, std::optional<std::string>& target,
                       const char* help);
    /// A flag that may be repeated.
    DeclaredFlag values(const char* names, const char* type, std::vector<std::string>& target,
                        const char* help);
    /// A flag with no value.
    DeclaredFlag toggle(const char* names, bool& target, const char* help);

    /// An argument that is not a flag, such as a file's name.
    DeclaredFlag argument(const char* name, std::string& target, const char* help);
    /// Like `argument`, but takes one or more values.
    DeclaredFlag arguments(const char* name, std::vector<std::string>& target, const char* help);

private:
    DeclaredFlag with_value(CLI::Option* option, const char* type);

    CLI::App& command_;
    std::set<std::string>& valued_;
};

struct Help {
    const char* name;
    const char* summary;
    /// Example lines, and then any notes. It is printed exactly as it is written.
    std::string examples;
};

/// One of fsig's commands. Its members hold the values of its flags.
class Command {
public:
    Command() = default;
    Command(const Command&) = delete;
    Command& operator=(const Command&) = delete;
    virtual ~Command() = default;

    [[nodiscard]] virtual Help help() const = 0;
    virtual void add_flags(FlagSet& flags) = 0;
    [[nodiscard]] virtual Exit run() const = 0;
};

}  // namespace cli
