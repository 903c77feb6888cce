#include <algorithm>
#include <map>
#include <mutex>

#include "fsig/scheme_name.hpp"
#include "schemes/generic/compositions.hpp"
#include "schemes/generic/kes.hpp"
#include "schemes/hw/hw_ro.hpp"
#include "schemes/hw/hw_std.hpp"
#include "schemes/leaves/leaf.hpp"
#include "schemes/name.hpp"
#include "src/fail.hpp"

namespace fsig {

using namespace detail;

namespace {

/// What stands in a word's brackets, and the setting for the HW schemes.
struct Arguments {
    std::uint64_t number = 0;
    std::vector<SchemePtr> parts;
    const std::optional<HwSetting>& hw;

    [[nodiscard]] unsigned depth() const { return static_cast<unsigned>(number); }
};

struct Entry {
    /// The arguments as a user would write them: a small letter is a number, and a capital a
    /// scheme.
    std::string_view usage;
    std::function<SchemePtr(const Arguments&)> make;
    std::uint64_t max_number = 0;
    bool is_hw = false;
    /// The parts from this one on are made again, from seeds, during a key's life.
    std::size_t first_remade = 0;
};

/// Made on first use, since a program may name a scheme before `main`.
const auto& aliases() {
    static const std::map<std::string_view, std::string_view> all{
        {"hw-std", "hw-std(8)"},
        {"hw-hybrid", "product(hw-std(8),ed25519)"},
        {"frog", "mmm(wots-sha256)"},
        {"frog-ml-dsa", "mmm(ml-dsa-44)"},
        {"frog-star", "iprod(6,ml-dsa-44)"}};
    return all;
}

class Registry {
public:
    static Registry& instance() {
        static Registry& registry = *new Registry;  // outlives every static key
        return registry;
    }

    [[nodiscard]] const Entry* find(const std::string& word) const {
        const std::scoped_lock lock(mutex_);
        const auto found = entries_.find(word);
        return found == entries_.end() ? nullptr : &found->second;
    }

    [[nodiscard]] bool add(const std::string& word, Entry entry) {
        const std::scoped_lock lock(mutex_);
        return !aliases().contains(word) && entries_.emplace(word, std::move(entry)).second;
    }

    [[nodiscard]] std::vector<std::string> words() const {
        const std::scoped_lock lock(mutex_);
        std::vector<std::string> all;
        for (const auto& [word, entry] : entries_) all.push_back(word);
        for (const auto& [word, meaning] : aliases()) all.emplace_back(word);
        return all;
    }

private:
    using A = const Arguments&;

    mutable std::mutex mutex_;
    std::map<std::string, Entry> entries_{
        {"ed25519", {"", [](A) { return make_ed25519(); }}},
        {"ecdsa-p256", {"", [](A) { return make_ecdsa_p256(); }}},
        {"rsa-2048", {"", [](A) { return make_rsa(2048); }}},
        {"rsa-3072", {"", [](A) { return make_rsa(3072); }}},
        {"dsa-2048", {"", [](A) { return make_dsa_2048(); }}},
        {"ml-dsa-44", {"", [](A) { return make_ml_dsa(44); }}},
        {"ml-dsa-65", {"", [](A) { return make_ml_dsa(65); }}},
        {"ml-dsa-87", {"", [](A) { return make_ml_dsa(87); }}},
        {"wots-sha256", {"", [](A) { return make_wots_sha256(16); }}},
        {"wots-sha256-w4", {"", [](A) { return make_wots_sha256(4); }}},
        {"wots-shake256", {"", [](A) { return make_wots_shake256(16); }}},
        {"wots-shake256-w4", {"", [](A) { return make_wots_shake256(4); }}},
        {"hw-ro", {"", [](A a) { return make_hw_ro(*a.hw); }, 0, true}},
        {"hw-std",
         {"k", [](A a) { return make_hw_std(*a.hw, a.number); }, ~std::uint64_t{0}, true}},
        {"sum", {"A,B", [](A a) { return make_sum(a.parts[0], a.parts[1]); }, 0, false, 1}},
        {"product", {"A,B", [](A a) { return make_product(a.parts[0], a.parts[1]); }, 0, false, 1}},
        {"isum",
         {"d,A", [](A a) { return make_iterated_sum(a.depth(), a.parts[0]); }, max_merkle_depth}},
        {"bmtree",
         {"d,A", [](A a) { return make_bellare_miner(a.depth(), a.parts[0]); },
          max_certified_depth}},
        {"iprod",
         {"n,A", [](A a) { return make_iterated_product(a.depth(), a.parts[0]); },
          max_certified_depth}},
        {"mmm", {"A", [](A a) { return make_mmm(a.parts[0]); }}},
        {"kes-sum", {"d", [](A a) { return make_kes(KesForm::sum, a.depth()); }, max_merkle_depth}},
        {"kes-compact",
         {"d", [](A a) { return make_kes(KesForm::compact, a.depth()); }, max_merkle_depth}}};
};

/// Makes schemes from a name's tree.
class Builder {
public:
    struct Built {
        SchemePtr scheme;
        ParameterUse use;
    };

    Builder(std::string_view text, std::optional<HwSetting> hw) : text_(text), hw_(std::move(hw)) {}

    [[nodiscard]] Built whole() const {
        Built built = build(Name::parse(text_));
        // Files hold the name with its aliases expanded, so that must be within the limits too.
        static_cast<void>(Name::parse(built.scheme->name()));
        return built;
    }

private:
    [[nodiscard]] Built build(const Name& name) const {
        if (const auto alias = aliases().find(name.word);
            alias != aliases().end() && name.arguments.empty()) {
            return Builder(alias->second, hw_).whole();
        }
        const Entry* entry = Registry::instance().find(name.word);
        if (entry == nullptr && aliases().contains(name.word))
            wrong(name, name.word + " takes no arguments");
        if (entry == nullptr) {
            wrong(name, fmt::format("there is no scheme '{}'; the nearest is {}", name.word,
                                    nearest_word(name.word, Registry::instance().words())));
        }
        if (entry->is_hw && !hw_) wrong(name, name.word + " needs parameters");
        if (name.arguments.size() != (entry->usage.size() + 1) / 2) misused(name, name, *entry);

        Arguments arguments{.parts = {}, .hw = hw_};
        ParameterUse use = entry->is_hw ? ParameterUse::at_keygen : ParameterUse::never;
        for (std::size_t i = 0; i < name.arguments.size(); ++i) {
            const Name& argument = name.arguments[i];
            const auto number = argument.number();
            if (number.has_value() != (entry->usage[2 * i] >= 'a')) misused(argument, name, *entry);
            if (number > entry->max_number) {
                wrong(argument,
                      fmt::format("{} is at most {}", entry->usage[2 * i], entry->max_number));
            }
            if (number) {
                arguments.number = *number;
                continue;
            }
            const Built part = build(argument);
            const bool remade = arguments.parts.size() >= entry->first_remade;
            use = std::max(
                use, remade && part.use != ParameterUse::never ? ParameterUse::for_life : part.use);
            arguments.parts.push_back(part.scheme);
        }

        SchemePtr scheme = entry->make(arguments);
        if (const double bytes = scheme->estimate().largest_signature_bytes;
            bytes > max_signature_bytes) {
            wrong(name,
                  fmt::format("a signature could have about {:.2g} bytes, and the limit is {} KiB; "
                              "mmm(ed25519) has 2^64 periods, and signatures of under 3 KiB",
                              bytes, max_signature_bytes >> 10));
        }
        return {std::move(scheme), use};
    }

    [[noreturn]] void misused(const Name& where, const Name& name, const Entry& entry) const {
        if (entry.usage.empty()) wrong(where, name.word + " takes no arguments");
        wrong(where,
              fmt::format("write {}({}), where a small letter is a number and a capital a scheme",
                          name.word, entry.usage));
    }

    [[noreturn]] void wrong(const Name& where, const std::string& problem) const {
        fail(Errc::invalid_argument, "in the scheme's name '{}', at character {}: {}", text_,
             where.position, problem);
    }

    std::string_view text_;
    std::optional<HwSetting> hw_;
};

}  // namespace

SchemePtr make_scheme(std::string_view name) {
    return Builder(name, std::nullopt).whole().scheme;
}

SchemePtr make_scheme(std::string_view name, const Parameters& parameters) {
    return Builder(name, HwSetting{parameters.domain(), parameters}).whole().scheme;
}

SchemePtr make_scheme(std::string_view name, const Domain& domain) {
    return Builder(name, HwSetting{domain, std::nullopt}).whole().scheme;
}

ParameterUse parameter_use(std::string_view name) {
    // At these sizes every k is sound, and signatures are about as small as they can be.
    const Domain any = stand_in_domain({520, 258, Profile::min_challenge_bits}, PeriodCount{2});
    return Builder(name, HwSetting{any, std::nullopt}).whole().use;
}

SchemePtr preview_scheme(std::string_view name, const Profile& profile, PeriodCount periods) {
    return make_scheme(name, stand_in_domain(profile, periods));
}

void register_scheme(SchemePtr scheme) {
    const std::string word = scheme ? scheme->name() : "";
    if (word.empty() || word[0] < 'a' || word.size() > max_scheme_name_bytes ||
        word.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
        fail(Errc::invalid_argument, "'{}' cannot be a scheme's name", word);
    }
    if (scheme->periods().value == 0) fail(Errc::invalid_argument, "{} has no periods", word);
    if (!Registry::instance().add(
            word, {"", [scheme = std::move(scheme)](const Arguments&) { return scheme; }})) {
        fail(Errc::invalid_argument, "there is already a scheme '{}'", word);
    }
}

}  // namespace fsig
