#include "bench/compare/plugins.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>

#include "cli/terminal/report.hpp"

namespace bench {
namespace {

std::vector<std::string>& loaded_usages() {
    static std::vector<std::string> usages;
    return usages;
}

}  // namespace

// This program exports the whole library, so the plugin's calls reach our registry and not that of
// the libfsig that it was linked to.
void load_schemes(const std::string& file) {
    // With no slash in it, the name would be looked for among the system's libraries.
    void* const library = dlopen(std::filesystem::absolute(file).c_str(), RTLD_NOW);
    if (library == nullptr)
        terminal::wrong_usage("--load: {}", dlerror());  // NOLINT(concurrency-mt-unsafe)
    const std::size_t known = fsig::list_schemes().size();
    if (void* const entry = dlsym(library, "fsig_register_schemes"))
        fsig::with_context(file, reinterpret_cast<void (*)()>(entry));
    const std::vector<fsig::SchemeListing> all = fsig::list_schemes();
    if (all.size() == known) {
        terminal::wrong_usage(
            "{}: registers no scheme; it needs an extern \"C\" void fsig_register_schemes()", file);
    }
    for (const fsig::SchemeListing& added : std::span(all).subspan(known)) {
        loaded_usages().push_back(added.usage);
        if (added.usage.ends_with(')'))
            terminal::complain("note: {} is a family, so name its members with --scheme",
                               added.usage);
    }
}

std::vector<std::string> loaded_schemes() {
    std::vector<std::string> names = loaded_usages();
    std::erase_if(names, [](const std::string& usage) { return usage.ends_with(')'); });
    return names;
}

bool has_loaded_part(const std::string& name) {
    std::string words = " " + name + " ";
    std::ranges::replace_if(
        words, [](char c) { return c == '(' || c == ')' || c == ','; }, ' ');
    return std::ranges::any_of(loaded_usages(), [&](const std::string& usage) {
        return words.find(" " + usage.substr(0, usage.find('(')) + " ") != std::string::npos;
    });
}

}  // namespace bench
