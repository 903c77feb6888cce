#include "schemes/registry.hpp"

#include <algorithm>
#include <mutex>

#include "schemes/name.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

struct Registry {
    std::mutex mutex;
    std::deque<SchemeEntry> entries;
};

Registry& registry() {
    // It is never destroyed, so that it outlives every static key.
    static Registry& instance = *new Registry{{}, builtin_schemes()};
    return instance;
}

void check_word(const std::string& word) {
    if (word.empty() || word[0] < 'a' || word.size() > max_scheme_name_bytes ||
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
        fail(Errc::invalid_argument,
             "'{}' cannot be a scheme's name, which starts with a lower-case letter and has only "
             "lower-case letters, digits and hyphens",
             word);
    }
}

void add_entry(SchemeEntry entry) {
    check_word(entry.word);
    const std::scoped_lock lock(registry().mutex);
    if (std::ranges::count(registry().entries, entry.word, &SchemeEntry::word) != 0)
        fail(Errc::invalid_argument, "there is already a scheme '{}'", entry.word);
    registry().entries.push_back(std::move(entry));
}

/// The name that a family's member must give itself, so that files can name it.
std::string name_of_member(const SchemeEntry& family, const SchemeArguments& arguments) {
    std::string name = family.word;
    auto number = arguments.numbers.begin();
    auto part = arguments.parts.begin();
    for (std::size_t i = 0; i < family.letters.size(); ++i) {
        name += i == 0 ? '(' : ',';
        name += family.letters[i] >= 'a' ? std::to_string(*number++) : (*part++)->name();
    }
    return name + ")";
}

}  // namespace

std::string SchemeEntry::usage() const {
    std::string text = word;
    for (std::size_t i = 0; i < letters.size(); ++i) text += {i == 0 ? '(' : ',', letters[i]};
    return letters.empty() ? text : text + ")";
}

std::vector<const SchemeEntry*> detail::scheme_entries(std::optional<std::string_view> word) {
    const std::scoped_lock lock(registry().mutex);
    std::vector<const SchemeEntry*> found;
    for (const SchemeEntry& entry : registry().entries) {
        if (!word || entry.word == word) found.push_back(&entry);
    }
    return found;
}

std::vector<SchemeListing> list_schemes() {
    std::vector<SchemeListing> all;
    for (const SchemeEntry* entry : scheme_entries())
        all.push_back({entry->usage(), entry->summary});
    return all;
}

void register_scheme(SchemePtr scheme) {
    SchemeEntry entry{scheme ? scheme->name() : ""};
    check_word(entry.word);
    if (scheme->periods().value == 0) fail(Errc::invalid_argument, "{} has no periods", entry.word);
    entry.make = [scheme = std::move(scheme)](const auto&, const auto&) { return scheme; };
    add_entry(std::move(entry));
}

void register_scheme_family(std::string_view usage, SchemeFactory make) {
    const Name name = Name::parse(usage);
    const auto is_one_letter = [](const Name& argument) {
        const char lower = static_cast<char>(argument.word[0] | 0x20);
        return argument.word.size() == 1 && argument.arguments.empty() && lower >= 'a' &&
               lower <= 'z';
    };
    if (name.arguments.empty() || !std::ranges::all_of(name.arguments, is_one_letter)) {
        fail(Errc::invalid_argument,
             "'{}' cannot be a family of schemes; write one letter for each argument, as in "
             "isum(d,A), in lower case for a number and as a capital for a scheme",
             usage);
    }
    if (!make) fail(Errc::invalid_argument, "{} has no function to make its schemes", name.word);

    SchemeEntry entry{name.word};
    for (const Name& argument : name.arguments) entry.letters += argument.word;
    entry.make = [family = entry, make = std::move(make)](const SchemeArguments& arguments,
                                                          const auto&) {
        const std::string wanted = name_of_member(family, arguments);
        SchemePtr scheme = make(arguments);
        if (!scheme || scheme->name() != wanted)
            fail(Errc::invalid_argument,
                 "the function that makes {} must return a scheme with that name", wanted);
        if (scheme->periods().value == 0) fail(Errc::invalid_argument, "{} has no periods", wanted);
        return scheme;
    };
    add_entry(std::move(entry));
}

}  // namespace fsig
