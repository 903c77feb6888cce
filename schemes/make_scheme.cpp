#include "schemes/make_scheme.hpp"

#include <algorithm>

#include "schemes/name.hpp"
#include "schemes/registry.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

struct BuiltScheme {
    SchemePtr scheme;
    ParameterUse use;
};

/// Makes a scheme from the tree of its name, from the innermost parts outwards.
class Builder {
public:
    [[nodiscard]] static BuiltScheme make(std::string_view text,
                                          const std::optional<HwSetting>& hw) {
        BuiltScheme built = Builder(text, hw).build(Name::parse(text));
        // Files hold the name with its aliases expanded, so that must be within the limits too.
        static_cast<void>(Name::parse(built.scheme->name()));
        return built;
    }

private:
    Builder(std::string_view text, const std::optional<HwSetting>& hw) : text_(text), hw_(hw) {}

    [[nodiscard]] BuiltScheme build(const Name& name) const {
        const SchemeEntry& entry = entry_for(name);
        if (!entry.meaning.empty()) return make(entry.meaning, hw_);

        SchemeArguments arguments;
        ParameterUse use = entry.is_hw ? ParameterUse::at_keygen : ParameterUse::never;
        for (std::size_t i = 0; i < name.arguments.size(); ++i) {
            const Name& argument = name.arguments[i];
            const char letter = entry.letters[i];
            const auto number = argument.number();
            if (number.has_value() != (letter >= 'a')) misused(argument, name, entry);
            if (number > entry.max_number)
                wrong(argument, formatted("{} is at most {}", letter, entry.max_number));
            if (number) {
                arguments.numbers.push_back(*number);
                continue;
            }
            const BuiltScheme part = build(argument);
            const bool remade = arguments.parts.size() >= entry.parts_made_once;
            use = std::max(
                use, remade && part.use != ParameterUse::never ? ParameterUse::for_life : part.use);
            arguments.parts.push_back(part.scheme);
        }

        SchemePtr scheme = entry.make(arguments, hw_);
        if (const double bytes = scheme->estimate().largest_signature_bytes;
            bytes > max_signature_bytes) {
            wrong(name,
                  formatted("a signature could have about {:.2g} bytes, and the limit is {} KiB; "
                            "mmm(ed25519) has 2^64 periods, and signatures of under 3 KiB",
                            bytes, max_signature_bytes >> 10));
        }
        return {std::move(scheme), use};
    }

    /// The entry for this word with this many arguments.
    [[nodiscard]] const SchemeEntry& entry_for(const Name& name) const {
        const auto entries = scheme_entries(name.word);
        if (entries.empty()) {
            std::vector<std::string> words;
            for (const SchemeEntry* entry : scheme_entries()) words.push_back(entry->word);
            std::ranges::sort(words);
            wrong(name, formatted("there is no scheme '{}'; the nearest is {}", name.word,
                                  nearest_word(name.word, words)));
        }
        for (const SchemeEntry* entry : entries) {
            if (entry->letters.size() != name.arguments.size()) continue;
            if (entry->is_hw && !hw_) wrong(name, name.word + " needs parameters");
            return *entry;
        }
        misused(name, name, *entries.front());
    }

    [[noreturn]] void misused(const Name& where, const Name& name, const SchemeEntry& entry) const {
        if (entry.letters.empty()) wrong(where, name.word + " takes no arguments");
        wrong(where, formatted("write {}, where a lower-case letter stands for a number and a "
                               "capital for a scheme",
                               entry.usage()));
    }

    [[noreturn]] void wrong(const Name& where, const std::string& problem) const {
        fail(Errc::invalid_argument, "in the scheme's name '{}', at character {}: {}", text_,
             where.position, problem);
    }

    std::string_view text_;
    const std::optional<HwSetting>& hw_;
};

/// Stands in for a scheme's deleter, so that the scheme's pointer carries its parameters along.
struct MadeFrom {
    SchemePtr scheme;
    Parameters parameters;

    void operator()(const Scheme* /*unused*/) { scheme.reset(); }
};

}  // namespace

const Parameters* detail::parameters_of(const SchemePtr& scheme) {
    const auto* made = std::get_deleter<MadeFrom>(scheme);
    return made != nullptr ? &made->parameters : nullptr;
}

SchemePtr make_scheme(std::string_view name) {
    return Builder::make(name, std::nullopt).scheme;
}

SchemePtr make_scheme(std::string_view name, const Parameters& parameters) {
    const auto [scheme, use] = Builder::make(name, HwSetting{parameters.domain(), parameters});
    return use == ParameterUse::never ? scheme
                                      : SchemePtr(scheme.get(), MadeFrom{scheme, parameters});
}

SchemePtr make_scheme(std::string_view name, const Domain& domain) {
    return Builder::make(name, HwSetting{domain, std::nullopt}).scheme;
}

ParameterUse parameter_use(std::string_view name) {
    // The name must not be refused for its sizes. With these, hw-std(k) is sound for every k, and
    // signatures are about as small as they can be.
    const Domain any = stand_in_domain({520, 258, Profile::min_challenge_bits}, PeriodCount{2});
    return Builder::make(name, HwSetting{any, std::nullopt}).use;
}

SchemePtr preview_scheme(std::string_view name, const Profile& profile, PeriodCount periods) {
    return make_scheme(name, stand_in_domain(profile, periods));
}

}  // namespace fsig
