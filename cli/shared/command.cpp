#include "cli/shared/command.hpp"

#include <CLI/CLI.hpp>

#include "cli/terminal/shield.hpp"

namespace cli {

namespace {

template <class Target>
std::function<void(const std::string&)> store_in(Target& target) {
    return [&target](const std::string& text) { target = unshielded(text); };
}

std::function<void(const std::vector<std::string>&)> append_to(std::vector<std::string>& target) {
    return [&target](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) target.push_back(unshielded(text));
    };
}

}  // namespace

void DeclaredFlag::required() const {
    option_->required();
}

void DeclaredFlag::show_under(const char* heading) const {
    option_->group(heading);
}

void DeclaredFlag::excludes(std::initializer_list<DeclaredFlag> others) const {
    for (const DeclaredFlag other : others) {
        option_->excludes(other.option_);
        // CLI11 would otherwise list every exclusion in the help.
        for (CLI::Option* each : {option_, other.option_})
            each->option_text(each->get_type_name().empty() ? " " : each->get_type_name());
    }
}

DeclaredFlag FlagSet::with_value(CLI::Option* option, const char* type) {
    for (const std::string& name : option->get_snames()) valued_.insert("-" + name);
    for (const std::string& name : option->get_lnames()) valued_.insert("--" + name);
    return DeclaredFlag(option->type_name(type));
}

DeclaredFlag FlagSet::value(const char* names, const char* type, std::string& target,
                            const char* help) {
    return with_value(command_.add_option_function(names, store_in(target), help), type);
}

DeclaredFlag FlagSet::value(const char* names, const char* type, std::optional<std::string>& target,
                            const char* help) {
    return with_value(command_.add_option_function(names, store_in(target), help), type);
}

DeclaredFlag FlagSet::values(const char* names, const char* type, std::vector<std::string>& target,
                             const char* help) {
    return with_value(
        command_.add_option_function(names, append_to(target), help)->allow_extra_args(false),
        type);
}

DeclaredFlag FlagSet::toggle(const char* names, bool& target, const char* help) {
    return DeclaredFlag(command_.add_flag(names, target, help));
}

DeclaredFlag FlagSet::argument(const char* name, std::string& target, const char* help) {
    return value(name, "", target, help);
}

DeclaredFlag FlagSet::arguments(const char* name, std::vector<std::string>& target,
                                const char* help) {
    return DeclaredFlag(command_.add_option_function(name, append_to(target), help)->type_name(""));
}

}  // namespace cli
